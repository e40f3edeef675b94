#!/usr/bin/env bash
# Installs what students' parsers are built with. Add your course's packages here.
set -eu
packages=(build-essential cmake flex bison libfl-dev libbison-dev default-jdk-headless
    python3 python3-ply python-is-python3)
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends "${packages[@]}"
