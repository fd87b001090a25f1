#!/bin/sh
# Source this to have PostgreSQL at TEST_DATABASE_URL until the script ends. TEST_PG_CTL is its pg_ctl.
postgres_programs=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)
postgres_folder=$(mktemp -d)
postgres_port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

# PostgreSQL refuses to run as root.
as_owner=
if [ "$(id -u)" = 0 ]; then
    chown postgres "$postgres_folder"
    as_owner="runuser -u postgres --"
fi
export TEST_PG_CTL="$postgres_folder/pg_ctl"
cat >"$TEST_PG_CTL" <<END
#!/bin/sh
cd "$postgres_folder" && exec $as_owner "$postgres_programs/pg_ctl" --silent --wait --pgdata data "\$@"
END
chmod +x "$TEST_PG_CTL"

"$TEST_PG_CTL" initdb --options "--auth trust --username postgres --encoding UTF8 --no-sync"
"$TEST_PG_CTL" start --log log \
    --options "-p $postgres_port -h 127.0.0.1 -k $postgres_folder -c max_connections=300"
trap '"$TEST_PG_CTL" stop --mode immediate; rm -rf "$postgres_folder"' EXIT
export TEST_DATABASE_URL="postgres://postgres@127.0.0.1:$postgres_port/postgres"
