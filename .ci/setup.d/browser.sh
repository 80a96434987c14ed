# The browser that the dashboard's tests drive. Debian keeps only its current
# version, so it cannot be pinned.
apt_install chromium
export PLUGINS_TEST_BROWSER=${PLUGINS_TEST_BROWSER:-chromium}
