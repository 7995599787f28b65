"""SQLite's write-ahead log is unsafe on a network file system and in a folder that something else syncs."""

import re
from collections.abc import Iterator
from pathlib import Path

import psutil

from telemetry.answers import Remark

_NETWORK = re.compile(
    r"nfs4?|cifs|smb(3|fs)|afp?fs|afs|9p|ceph|lustre|webdav|davfs|vboxsf"
    r"|fuse\.(sshfs|glusterfs|rclone|s3fs|gcsfuse|ceph-fuse)"
)
_SYNCED = re.compile(
    r"(Dropbox|OneDrive)( .*)?|Google Drive|My Drive|iCloudDrive|Mobile Documents|CloudStorage|Nextcloud"
)


def folder_findings(db: Path) -> Iterator[Remark]:
    real = db.resolve()
    if hazard := _network(real) or _synced(real):
        message = f"The store is {hazard}, where writes can be lost. Move it to a local disk, and keep backups here."
        yield Remark("unsafe_folder", message, 1)


def _network(db: Path) -> str | None:
    if db.drive.startswith("\\\\"):
        return f"on a network share ({db.drive})"
    mounts = [mount for mount in psutil.disk_partitions(all=True) if db.is_relative_to(mount.mountpoint)]
    # Of mounts at one point, the last hides the others.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    if mount and (_NETWORK.fullmatch(mount.fstype) or "remote" in mount.opts.split(",")):
        return f"on a network file system ({mount.fstype})"
    return None


def _synced(db: Path) -> str | None:
    return next((f"in a synced folder ({part})" for part in db.parent.parts if _SYNCED.fullmatch(part)), None)
