"""What the sandbox shows of the system, and what it hides. What no table or ecosystem names is absent from it."""

# The system

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/sys/devices/system/cpu")
ETC_MOUNTED = ("alternatives", "ca-certificates", "fonts", "ssl/certs", "pki/ca-trust", "pki/tls/certs")
ETC_COPIED = (  # globs; only files that anyone may read are taken
    *("ld.so.*", "ld-musl-*", "os-release", "lsb-release", "debian_version", "localtime", "timezone", "locale.alias"),
    *("hosts", "host.conf", "resolv.conf", "nsswitch.conf", "gai.conf", "protocols", "services", "networks"),
    *("mime.types", "magic", "shells", "mtab", "terminfo", "papersize", "xml", "ImageMagick-*", "chromium.d"),
    *("ssl/openssl.cnf", "ssl/cert.pem", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "crypto-policies"),
    *("java*", "maven/m2.conf", "maven/logging", "python3*", "perl", "php", "R", "mono"),
)
KERNEL_SETTINGS = ("/proc/sys", "/proc/acpi", "/proc/scsi", "/proc/fs", "/proc/dynamic_debug")  # root may write here

# Toolchains and caches. A path may start with ~ or with a variable of the job's, and is left out if that is unset.

OPEN_TO_ALL = (  # on a hosted runner, though they belong to root
    *("/opt/hostedtoolcache", "$RUNNER_TOOL_CACHE", "$PIPX_HOME/venvs"),
    *("/usr/local/bin", "/usr/local/lib/node_modules"),
)
BLANK = ("/opt", "$PIPX_HOME")  # likewise, but what they hold is not shown
HOME_FILES = {  # pnpm would keep its store in the tree, since that is another mount than the home
    ".config/pnpm/rc": "store-dir={home}/.local/share/pnpm/store\n",
    ".config/pnpm/config.yaml": "storeDir: {home}/.local/share/pnpm/store\n",
}
# Caches that a check can use read-only, where there are no overlays
NOT_WORTH_COPYING = ("bin", ".m2/repository", "go/pkg", "ms-playwright", "Cypress", "puppeteer", "wrapper", "jdks")
# The parent of a `bin` folder is shown whole if it holds one of these, since it is then a single installation.
INSTALLATION_MARKS = ("pyvenv.cfg", "conda-meta", "release", "pkg/tool", "bin/m2.conf", "include/node", "Cellar")
INSTALLATION_PARTS = ("lib", "lib64", "libexec", "include", "share")  # otherwise, only these are
INSTALLERS = ("pip", "npm")  # programs that write to the installation that holds them
NEVER_WHOLE = (
    *("/etc/ssl", "/etc/pki", "/opt", "/run", "/tmp", "/var", "/var/lib", "/var/run", "/proc", "/dev"),
    *("~/.cache", "~/.config", "~/.local", "~/.local/share", "~/.ssh", "~/.aws", "~/.docker"),
    *("~/.cargo", "$CARGO_HOME", "~/.m2", "~/.gradle", "$GRADLE_USER_HOME", "~/.gem"),
)
MASKED = {  # settings inside a toolchain that may hold a registry's password, and the text shown instead
    **dict.fromkeys((".npmrc", "etc/npmrc", ".condarc", "pip.conf", ".netrc", ".env", ".git-credentials"), ""),
    **dict.fromkeys(("credentials", "credentials.toml", "cargo/credentials.toml"), ""),
    "conf/settings.xml": "<settings/>\n",
}

# Untracked entries of the checkout

DEPENDENCY_MARKS = ("pyvenv.cfg", "conda-meta")  # a folder of any name that holds one
# A mount point cannot be deleted. Builds delete these folders, so they are copied. The value is a file beside them.
REBUILT = {"target": "pom.xml", "*.egg-info": "", "build": "", "dist": "", "out": "", "coverage": ""}

# The environment

CERTIFICATES = (  # variables that name a file or a folder of public certificates
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS"),
    *("GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "NPM_CONFIG_CAFILE"),
)
PROXIES = tuple(case(f"{kind}_proxy") for kind in ("http", "https", "all", "no") for case in (str.lower, str.upper))
ALWAYS = {"CI": "true", "TERM": "dumb", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "UV_LINK_MODE": "copy"}
OFFLINE_WITH_VIRTUALENV = {"UV_NO_SYNC": "1"}  # a fresh tree looks changed to uv, and a rebuild needs the network
