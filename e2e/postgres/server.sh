#!/bin/sh
# Source this to have PostgreSQL at TEST_DATABASE_URL until the script ends.
postgres_programs=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)
postgres_folder=$(mktemp -d)
postgres_port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

# PostgreSQL refuses to run as root.
as_owner() (
    cd "$postgres_folder" || exit
    if [ "$(id -u)" = 0 ]; then chown postgres . && runuser -u postgres -- "$@"; else "$@"; fi
)

as_owner "$postgres_programs/initdb" --auth trust --username postgres --encoding UTF8 --no-sync data >/dev/null
as_owner "$postgres_programs/pg_ctl" start --silent --wait --pgdata data --log log \
    --options "-p $postgres_port -h 127.0.0.1 -k $postgres_folder -c max_connections=300"
trap 'as_owner "$postgres_programs/pg_ctl" stop --silent --pgdata data --mode immediate; rm -rf "$postgres_folder"' EXIT
export TEST_DATABASE_URL="postgres://postgres@127.0.0.1:$postgres_port/postgres"
