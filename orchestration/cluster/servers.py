"""Connects to a cluster's Postgres and Redis. Passwords come from the environment, and are never written down."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import quote, urlsplit

import sqlalchemy as db

from typecase.errors import BadSetting, MachineFault
from typecase.home.settings import Cluster

_CONNECT_SECONDS = 10


def check_extra() -> None:
    """Raise an error unless the `cluster` extra is installed."""
    if not all(map(find_spec, ("dagster_celery", "dagster_postgres", "redis"))):
        raise BadSetting(
            "This home runs on a cluster, which needs the `cluster` extra. Install it with "
            "`pip install 'typecase[cluster]'`, or empty cluster.postgres and cluster.redis."
        )


def check_servers(cluster: Cluster) -> None:
    """Raise an error that gives the remedy unless both Postgres and Redis answer."""
    check_extra()
    import redis

    try:
        with _connected(cluster):
            pass
    except db.exc.DBAPIError as error:
        cause = " ".join(str(error.orig).split())
        raise MachineFault(
            f"Postgres at {cluster.postgres} cannot be used ({cause}). "
            "Check that it is running, and check cluster.postgres and PGPASSWORD."
        ) from error
    try:
        with redis_client(cluster) as client:
            client.ping()
    except redis.RedisError as error:
        raise MachineFault(
            f"Redis at {cluster.redis} cannot be used ({error}). "
            "Check that it is running, and check cluster.redis and TYPECASE_REDIS_PASSWORD."
        ) from error


def postgres_url(cluster: Cluster) -> str:
    """Return the SQLAlchemy URL of Postgres, without the password, which the driver reads from `PGPASSWORD`.

    The URL names the driver, as SQLAlchemy would choose one that Dagster cannot use.
    """
    return urlsplit(cluster.postgres)._replace(scheme="postgresql+psycopg2").geturl()


def redis_url(cluster: Cluster) -> str:
    """Return the URL of Redis, with the password from `TYPECASE_REDIS_PASSWORD` if that is set."""
    parts, password = urlsplit(cluster.redis), os.environ.get("TYPECASE_REDIS_PASSWORD")
    if not password:
        return cluster.redis
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=f"{parts.username or ''}:{quote(password, safe='')}@{host}").geturl()


def redis_client(cluster: Cluster) -> Any:
    import redis

    return redis.Redis.from_url(
        redis_url(cluster), socket_connect_timeout=_CONNECT_SECONDS, socket_timeout=_CONNECT_SECONDS
    )


@contextmanager
def _connected(cluster: Cluster) -> Iterator[db.Connection]:
    engine = db.create_engine(
        postgres_url(cluster),
        poolclass=db.NullPool,
        isolation_level="AUTOCOMMIT",
        connect_args={"connect_timeout": _CONNECT_SECONDS},
    )
    with engine.connect() as connection:
        yield connection
