#!/usr/bin/env bash
# Installs what students' programs are built and run with. Add your course's packages here.
set -eu
packages=(build-essential cmake flex bison libfl-dev libbison-dev default-jdk-headless
    python3 python3-ply python-is-python3 spim)
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends "${packages[@]}"
