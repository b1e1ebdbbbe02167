"""Everything that can be configured comes from the environment; see docs/configuration.md."""

from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from integrations.claude import HAIKU, OPUS, SONNET
from relay import home, keys

env = environ.Env()
PACKAGE = Path(__file__).parent

RELAY_HOME = home.path()
RELAY_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

RELAY_URL = env.str("RELAY_URL", "").rstrip("/")
_public = urlsplit(RELAY_URL)
if RELAY_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("RELAY_URL must look like https://relay.example.com, with no path.")

SECRET_KEY = keys.given("RELAY_SECRET_KEY") or keys.kept(RELAY_HOME / "secret.key", size=48)
ENCRYPTION_KEYS = keys.given("RELAY_ENCRYPTION_KEY")
ENCRYPTION_KEY_FILE = RELAY_HOME / "encryption.key"
try:
    keys.check_encryption_keys(ENCRYPTION_KEYS)
except ValueError as error:
    raise ImproperlyConfigured(f"RELAY_ENCRYPTION_KEY is not valid: {error}") from None
METRICS_TOKEN = keys.given("RELAY_METRICS_TOKEN")

SLACK_API_URL = env.str("SLACK_API_URL", "https://slack.com/api/")
ANTHROPIC_BASE_URL = env.str("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
LINEAR_API_URL = env.str("LINEAR_API_URL", "https://api.linear.app/graphql")
CLICKUP_API_URL = env.str("CLICKUP_API_URL", "https://api.clickup.com/api/v2")
GITHUB_API_URL = env.str("GITHUB_API_URL", "https://api.github.com")
CLAUDE_MODELS = {
    purpose: env.str(f"RELAY_CLAUDE_{purpose.upper()}_MODEL", "") or default
    for purpose, default in {"understand": HAIKU, "answer": SONNET, "plan": OPUS}.items()
}

REQUESTS_PER_MINUTE = 30
MAX_MESSAGE_LENGTH = 40_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024

if _database_url := keys.given("DATABASE_URL"):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://user:password@host/name."
        )
    _database = env.db_url_config(_database_url)
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": RELAY_HOME / home.SQLITE_FILE,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
            ),
        },
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = keys.given("CELERY_BROKER_URL") or "memory://relay"
if not CELERY_BROKER_URL.startswith(("memory://", "redis://", "rediss://")):
    raise ImproperlyConfigured("CELERY_BROKER_URL must look like redis://host/0.")
if CELERY_BROKER_URL.startswith("redis") and not find_spec("redis"):
    raise ImproperlyConfigured("CELERY_BROKER_URL needs Relay's `cluster` extra. Install it.")

DEBUG = False
ROOT_URLCONF = "relay.urls"
USE_I18N = False
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "relay",
    "routing",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "relay.middleware.BrowserCommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A checkout has this folder. The wheel holds it as relay/templates, which APP_DIRS finds.
        "DIRS": [] if (PACKAGE / "templates").exists() else [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "routing.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
] + [{"NAME": "relay.pages.accounts.lockout.LiftLockout"}]
LOGIN_URL = LOGOUT_REDIRECT_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By address alone, one person's typos would lock out everyone behind the same proxy.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_USERNAME_CALLABLE = "relay.pages.accounts.lockout.throttled_name"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
MACHINE_PATHS = r"^(hooks/|healthz$|metrics$)"
SECURE_REDIRECT_EXEMPT = [MACHINE_PATHS]
CSRF_TRUSTED_ORIGINS = [RELAY_URL] if RELAY_URL else []
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "relay.ops.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
        "relay": {"level": "INFO"},
        "routing": {"level": "INFO"},
    },
}
