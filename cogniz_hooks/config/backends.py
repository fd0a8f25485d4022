"""The back ends that can be configured."""

NO_BACKEND = "none"
DEFAULT_BACKEND = "cogniz"

# Name: the class that speaks to it, its default URL, and the path that its API is under.
BACKENDS = {
    "cogniz": (
        "cogniz_hooks.sync.cogniz:Cogniz",
        "https://cogniz.online/wp-json/memory/v1",
        "/wp-json/memory/v1",
    ),
}


def default_url(backend: str) -> str:
    return BACKENDS[backend][1]


def api_root(backend: str, url: str) -> str:
    """People give the bare site, or any first part of the API's path. Another path is kept as it is."""
    from urllib.parse import urlsplit

    url, api_path = url.rstrip("/"), BACKENDS[backend][2]
    steps = api_path.split("/")
    for length in range(len(steps), 1, -1):
        if url.endswith(given := "/".join(steps[:length])):
            return url.removesuffix(given) + api_path
    last_step = urlsplit(url).path.rpartition("/")[2]
    is_versioned = last_step[:1] == "v" and last_step[1:].isdigit()
    return url if is_versioned else url + api_path


def is_loopback(url: str) -> bool:
    from ipaddress import ip_address
    from urllib.parse import urlsplit

    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_unencrypted(url: str) -> bool:
    return url.lower().startswith("http:") and not is_loopback(url)
