//! One long-lived `git cat-file --batch`, which saves starting a process for each object.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use bstr::ByteSlice;

use crate::repo::Repo;

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Batch {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

/// What git says about an object before it sends the content.
pub(crate) struct Header {
    /// The length of a binary object id in this repository: 20 for SHA-1, and 32 for SHA-256.
    pub id_bytes: usize,
    pub size: usize,
}

impl Batch {
    pub(crate) fn start(repo: &Repo) -> io::Result<Self> {
        let mut child = repo
            .git()
            // Filling the default cache of 96 MiB costs more in page faults than it saves.
            .args(["-c", "core.deltaBaseCacheLimit=24m"])
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (Some(requests), Some(answers)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            child,
            requests,
            answers: BufReader::with_capacity(BUFFER_BYTES, answers),
        })
    }

    /// Asks for an object, and returns `None` if git has none of that name. After a header, the
    /// caller must either call [`Self::read_content`] or drop this process.
    pub(crate) fn request(&mut self, name: &[u8]) -> io::Result<Option<Header>> {
        self.requests.write_all(&[name, b"\n"].concat())?;
        let mut line = Vec::new();
        if self.answers.read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(parse_header(&line))
    }

    pub(crate) fn read_content(&mut self, header: &Header) -> io::Result<Vec<u8>> {
        // Git ends each object with a line break of its own.
        let expected = header.size + 1;
        let mut content = Vec::with_capacity(expected);
        let mut answer = self.answers.by_ref().take(expected as u64);
        if answer.read_to_end(&mut content)? != expected {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        content.truncate(header.size);
        Ok(content)
    }
}

/// Reads `ID TYPE SIZE`. Git's other answers, such as `NAME missing`, give `None`.
fn parse_header(line: &[u8]) -> Option<Header> {
    let fields: Vec<&[u8]> = line.trim_ascii_end().split_str(" ").collect();
    let [hex_id, _type, size] = fields[..] else {
        return None;
    };
    Some(Header {
        id_bytes: hex_id.len() / 2,
        size: size.to_str_lossy().parse().ok()?,
    })
}

impl Drop for Batch {
    /// Kills git, which may be in the middle of an object that is too large to wait for.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
