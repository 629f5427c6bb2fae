# shellcheck shell=bash disable=SC2154
# A remote cache on loopback: nginx with WebDAV, which Debian's has. It keeps its files in $work.
cache_port=${CACHE_PORT:-18080}

cache_server() { nginx -p "$work" -e "$work/error.log" -c nginx.conf "$@"; }
stop_cache() { [ ! -e "$work/nginx.pid" ] || cache_server -s stop; }

start_cache() {
  mkdir "$work/store"
  cat >"$work/nginx.conf" <<EOF
$([ "$(id -u)" != 0 ] || echo 'user root;')
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server {
    listen 127.0.0.1:$cache_port;
    root store;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 0;
  }
}
EOF
  cache_server
}
