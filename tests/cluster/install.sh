#!/bin/sh
# Gets Postgres and Redis where they are missing. The tests start their own, on loopback.
set -eu
MISSING=""
command -v initdb > /dev/null || ls /usr/lib/postgresql/*/bin/initdb > /dev/null 2>&1 || MISSING="postgresql"
command -v redis-server > /dev/null || MISSING="$MISSING redis-server"
[ -z "$MISSING" ] && exit 0

if ! command -v apt-get > /dev/null; then
    echo "The cluster's tests need Postgres and Redis. Install them, and put initdb and redis-server on PATH." >&2
    exit 1
fi
if [ "$(id -u)" = 0 ]; then AS_ROOT=""; else AS_ROOT="sudo"; fi
$AS_ROOT apt-get update -qq
# shellcheck disable=SC2086
$AS_ROOT env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $MISSING > /dev/null
