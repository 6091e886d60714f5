"""What varies by tool. Everything is an allow-list: what no table names is absent from the sandbox."""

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

TOOLCHAINS = (
    *("/usr/local", "/opt/hostedtoolcache", "$RUNNER_TOOL_CACHE", "/opt/google/chrome"),
    *(
        f"{root}/{part}"
        for root in ("~/.pyenv", "$PYENV_ROOT", "~/.rbenv", "$RBENV_ROOT", "~/.nodenv")
        for part in ("bin", "libexec", "plugins", "pyenv.d", "rbenv.d", "shims", "version", "versions")
    ),
    *("~/.local/share/uv/python", "~/.local/share/uv/tools"),
    *("~/.local/share/pipx/venvs", "~/.local/pipx/venvs", "$PIPX_HOME/venvs", "$CONDA_PREFIX"),
    *("$VIRTUAL_ENV", "$UV_PROJECT_ENVIRONMENT"),
    *("~/.nvm/versions", "~/.nvm/alias", "~/.nvm/nvm.sh", "~/.volta/tools", "~/setup-pnpm"),
    *("~/.rustup", "$RUSTUP_HOME", "~/.cargo/env", "$GOROOT", "$DOTNET_ROOT"),
    *("$JAVA_HOME", "$MAVEN_HOME", "$M2_HOME", "$GRADLE_HOME", "~/.sdkman/candidates", "~/.m2/toolchains.xml"),
    *("~/.asdf/installs", "~/.asdf/plugins", "~/.tool-versions", "~/.local/share/mise/installs"),
)
CACHES = (  # tools write here as they work
    *("~/.local/bin", "~/.local/lib", "~/.cache/pip", "$PIP_CACHE_DIR", "~/.cache/uv", "$UV_CACHE_DIR"),
    *("$UV_PYTHON_INSTALL_DIR", "$UV_TOOL_DIR", "$PIPX_BIN_DIR"),
    *("~/.cache/pypoetry/virtualenvs", "~/.local/share/virtualenvs", "~/.local/share/hatch/env", "~/.cache/pre-commit"),
    *("~/.npm/_cacache", "~/.npm/_npx", "~/.cache/node/corepack", "~/.cache/yarn", "~/.yarn/berry/cache"),
    *("~/.local/share/pnpm/store", "~/.bun/install/cache", "~/.cache/deno/npm", "~/.cache/deno/remote"),
    *("~/.cache/ms-playwright", "$PLAYWRIGHT_BROWSERS_PATH", "~/.cache/Cypress", "~/.cache/puppeteer"),
    *(f"{root}/{part}" for root in ("~/.cargo", "$CARGO_HOME") for part in ("bin", "registry", "git")),
    *("$CARGO_TARGET_DIR", "~/go/bin", "~/go/pkg", "$GOPATH/pkg", "$GOMODCACHE", "~/.cache/go-build", "$GOCACHE"),
    *("~/.m2/repository", "~/.m2/wrapper", "~/.ivy2/cache", "~/.cache/coursier"),
    *(f"{root}/{part}" for root in ("~/.gradle", "$GRADLE_USER_HOME") for part in ("caches", "wrapper", "jdks")),
    *("~/.nuget/packages", "~/.gem/ruby", "~/.local/share/gem/ruby", "$GEM_HOME"),
)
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

# Untracked entries of the checkout: globs on the end of the path, with a slash after a folder

DEPENDENCIES = (
    *(".venv/", "venv/", ".tox/", ".nox/", ".pixi/", ".eggs/", "__pypackages__/", "*.egg-info/", "*.dist-info/"),
    *("*.so", "*.pyd", "*.dylib", "_version.py", "version.py", "__version__.py", "*_pb2.py", "*_pb2.pyi", "*_grpc.py"),
    *("node_modules/", "bower_components/", ".pnp.cjs", ".pnp.loader.mjs", "*.node", "next-env.d.ts", ".svelte-kit/"),
    *(".yarn/cache/", ".yarn/unplugged/", ".yarn/install-state.gz", "generated/", "__generated__/", "*.generated.ts"),
    *("target/", "vendor/", "vendor/bundle/", "*.pb.go", "*_gen.go", "*.gen.go", "_build/", "deps/"),
    *("Cargo.lock", "uv.lock", "Gemfile.lock"),
)
DEPENDENCY_MARKS = ("pyvenv.cfg", "conda-meta")  # a folder of any name that holds one
# A mount point cannot be deleted. Builds delete these folders, so they are copied. The value is a file beside them.
REBUILT = {"target": "pom.xml", "*.egg-info": "", "build": "", "dist": "", "out": "", "coverage": ""}

# The environment

VARIABLES = (  # globs
    *("LANG", "LANGUAGE", "LC_*", "TZ", "USER", "LOGNAME", "SOURCE_DATE_EPOCH", "RUNNER_OS", "RUNNER_ARCH"),
    *("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"),
    *("PYTHONPATH", "PYTHONHASHSEED", "PYTHONUTF8", "PYTHONWARNINGS", "PYTHONDONTWRITEBYTECODE", "pythonLocation"),
    *("Python*_ROOT_DIR", "PYENV_VERSION", "UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_FROZEN", "UV_LOCKED", "UV_NO_SYNC"),
    *("PIP_BREAK_SYSTEM_PACKAGES", "PIP_DISABLE_PIP_VERSION_CHECK", "POETRY_VIRTUALENVS_*", "DJANGO_SETTINGS_MODULE"),
    *("NODE_ENV", "NODE_OPTIONS", "NODE_PATH", "NVM_DIR", "PNPM_HOME", "VOLTA_HOME", "CHROME_BIN"),
    *("COREPACK_INTEGRITY_KEYS", "COREPACK_ENABLE_*"),  # a mirror may lack the registry's signatures
    *("RUSTUP_TOOLCHAIN", "RUSTFLAGS", "RUSTDOCFLAGS", "RUST_BACKTRACE", "CARGO_INCREMENTAL", "CARGO_PROFILE_*"),
    *("GOFLAGS", "GOTOOLCHAIN", "GOEXPERIMENT", "CGO_ENABLED", "JAVA_HOME_*", "GEM_PATH", "RBENV_VERSION"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "DEVELOPER_DIR", "SDKROOT"),
    *{path[1:].partition("/")[0] for path in (*TOOLCHAINS, *CACHES) if path.startswith("$")},
)
CERTIFICATES = (  # variables that name a file or a folder of public certificates
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS"),
    *("GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "NPM_CONFIG_CAFILE"),
)
REGISTRIES = (  # addresses, which lose any user and password
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "GOPROXY"),
    *(
        "NPM_CONFIG_REGISTRY",
        "npm_config_registry",
        "COREPACK_NPM_REGISTRY",
        "NODEJS_ORG_MIRROR",
        "UV_PYTHON_INSTALL_MIRROR",
    ),
)
PROXIES = tuple(case(f"{kind}_proxy") for kind in ("http", "https", "all", "no") for case in (str.lower, str.upper))
ALWAYS = {"CI": "true", "TERM": "dumb", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "UV_LINK_MODE": "copy"}
OFFLINE = {  # use what is cached, and fail at once on what is not
    "UV_OFFLINE": "1",
    "PIP_RETRIES": "0",
    "CARGO_NET_OFFLINE": "true",
    "NPM_CONFIG_PREFER_OFFLINE": "true",
    "NPM_CONFIG_FETCH_RETRIES": "0",
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    # Maven distrusts a cached file that came from a mirror it no longer knows, and settings.xml is not shown.
    "MAVEN_OPTS": "-Daether.enhancedLocalRepository.trackingFilename=_sandbox.repositories",
}
OFFLINE_WITH_VIRTUALENV = {"UV_NO_SYNC": "1"}  # a fresh tree looks changed to uv, and a rebuild needs the network
