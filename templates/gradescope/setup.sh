#!/usr/bin/env bash
# Installs what students' parsers are built with. Add your course's packages here.
set -eu
packages=(build-essential flex bison libfl-dev libbison-dev python3 python3-ply default-jdk-headless)
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends "${packages[@]}"
