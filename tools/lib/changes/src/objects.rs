//! File contents, from one long-lived `git cat-file --batch` or from disk.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use bstr::{BStr, ByteSlice, ByteVec};

use crate::{Content, Entry, Head, Mode, Repo};

#[derive(Debug)]
pub enum ReadError {
    TooLarge,
    Missing,
    Disk(io::Error),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("it is over the size limit"),
            Self::Missing => f.write_str(
                "git does not have its content; in a partial clone, fetch it first with `git diff BASE HEAD >/dev/null`",
            ),
            Self::Disk(error) => write!(f, "it cannot be read: {error}"),
        }
    }
}

impl std::error::Error for ReadError {}

pub struct Objects<'a> {
    repo: &'a Repo,
    /// Started on first use, and again after any fault, since git exits when a partial clone lacks an object.
    batch: Option<Batch>,
}

impl<'a> Objects<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self { repo, batch: None }
    }

    pub fn read(
        &mut self,
        path: &BStr,
        entry: &Entry,
        max_bytes: usize,
    ) -> Result<Vec<u8>, ReadError> {
        match &entry.content {
            Content::Object(id) => self
                .object(id.as_bytes(), max_bytes)
                .map(|(_, bytes)| bytes),
            Content::OnDisk if entry.mode == Mode::Symlink => {
                let target = self
                    .repo
                    .on_disk(path)
                    .read_link()
                    .map_err(ReadError::Disk)?;
                Ok(Vec::from_path_lossy(&target).into_owned())
            }
            Content::OnDisk => self.read_at(&Head::WorkingTree, path, max_bytes),
        }
    }

    /// Any file of a commit or of the working tree, changed or not.
    pub fn read_at(
        &mut self,
        head: &Head,
        path: &BStr,
        max_bytes: usize,
    ) -> Result<Vec<u8>, ReadError> {
        let Head::Commit(commit) = head else {
            let file = self.repo.on_disk(path);
            if file.metadata().map_err(ReadError::Disk)?.len() > max_bytes as u64 {
                return Err(ReadError::TooLarge);
            }
            return std::fs::read(file).map_err(ReadError::Disk);
        };
        self.object(&[commit.as_bytes(), b":", path].concat(), max_bytes)
            .map(|(_, bytes)| bytes)
    }

    /// Whether `directory` holds `name`. It reads the tree, which a partial clone has even when it lacks the blob.
    pub fn directory_holds(&mut self, head: &Head, directory: &BStr, name: &str) -> bool {
        let Head::Commit(commit) = head else {
            return self.repo.on_disk(directory).join(name).exists();
        };
        let Ok((id_bytes, tree)) =
            self.object(&[commit.as_bytes(), b":", directory].concat(), usize::MAX)
        else {
            return false;
        };
        // Each entry is `MODE NAME\0` and then a binary id.
        let mut rest = &tree[..];
        while let Some((entry, after)) = rest.split_once_str("\0") {
            if entry
                .split_once_str(" ")
                .is_some_and(|(_, found)| found == name.as_bytes())
            {
                return true;
            }
            rest = after.get(id_bytes..).unwrap_or_default();
        }
        false
    }

    /// The length of this repository's binary ids, and the object.
    fn object(&mut self, name: &[u8], max_bytes: usize) -> Result<(usize, Vec<u8>), ReadError> {
        if name.contains(&b'\n') {
            return Err(ReadError::Missing);
        }
        let mut batch = self
            .batch
            .take()
            .map_or_else(|| Batch::start(self.repo), Ok)
            .map_err(ReadError::Disk)?;
        let found = match batch.ask(name).map_err(|_| ReadError::Missing)? {
            Some((_, size)) if size > max_bytes => return Err(ReadError::TooLarge),
            Some((id_bytes, size)) => {
                Ok((id_bytes, batch.body(size).map_err(|_| ReadError::Missing)?))
            }
            None => Err(ReadError::Missing),
        };
        self.batch = Some(batch);
        found
    }
}

struct Batch {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn start(repo: &Repo) -> io::Result<Self> {
        let mut git = repo.git();
        // Filling the default 96 MiB costs more in page faults than it saves.
        git.args(["-c", "core.deltaBaseCacheLimit=24m", "cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = git.spawn()?;
        let (requests, answers) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            child,
            requests,
            answers: BufReader::with_capacity(1 << 16, answers),
        })
    }

    fn ask(&mut self, name: &[u8]) -> io::Result<Option<(usize, usize)>> {
        self.requests.write_all(&[name, b"\n"].concat())?;
        let mut header = Vec::new();
        if self.answers.read_until(b'\n', &mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let fields: Vec<&[u8]> = header.trim_ascii_end().split_str(" ").collect();
        let [id, _kind, size] = fields[..] else {
            return Ok(None);
        };
        Ok(size
            .to_str_lossy()
            .parse()
            .ok()
            .map(|size| (id.len() / 2, size)))
    }

    fn body(&mut self, size: usize) -> io::Result<Vec<u8>> {
        // Git ends each object with a line break of its own.
        let mut body = Vec::with_capacity(size + 1);
        let whole = (&mut self.answers)
            .take(size as u64 + 1)
            .read_to_end(&mut body)?
            == size + 1;
        body.truncate(size);
        if whole {
            Ok(body)
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
}

impl Drop for Batch {
    /// Git may be in the middle of an object that is too large to wait for.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
