//! Reads inotify's queue while the test command runs.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use gw_project::RepoPath;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::{Event, OpenedEarly, Timeline};

const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(5);

struct Watch<'a> {
    queue: OwnedFd,
    folders_by_watch: HashMap<i32, &'a str>,
}

/// `folders` are paths from the root. The error says why some files may have been opened unseen.
pub fn watch_during<T>(
    checkout: &Path,
    folders: &[String],
    marks: &Path,
    run: impl FnOnce() -> T,
) -> (T, Result<OpenedEarly, String>) {
    let watch = match Watch::new(checkout, folders, marks) {
        Ok(watch) => watch,
        Err(error) => {
            let why = format!("inotify is refused ({error}); raise `fs.inotify.max_user_watches`");
            return (run(), Err(why));
        }
    };
    let has_ended = AtomicBool::new(false);
    thread::scope(|scope| {
        let reader = scope.spawn(|| watch.read_until(&has_ended));
        let result = run();
        has_ended.store(true, Ordering::SeqCst);
        let opened = reader.join();
        (
            result,
            opened.unwrap_or_else(|cause| std::panic::resume_unwind(cause)),
        )
    })
}

impl<'a> Watch<'a> {
    fn new(checkout: &Path, folders: &'a [String], marks: &Path) -> Result<Self, Errno> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        inotify::add_watch(&queue, marks, WatchFlags::CREATE)?;
        let mut folders_by_watch = HashMap::new();
        for folder in folders {
            match inotify::add_watch(&queue, checkout.join(folder), WatchFlags::OPEN) {
                Ok(watch) => folders_by_watch.insert(watch, folder.as_str()),
                // No test can open anything in a folder that is gone or closed.
                Err(Errno::NOENT | Errno::ACCESS) => None,
                Err(error) => return Err(error),
            };
        }
        Ok(Self {
            queue,
            folders_by_watch,
        })
    }

    fn read_until(&self, has_ended: &AtomicBool) -> Result<OpenedEarly, String> {
        let mut buffer = vec![MaybeUninit::uninit(); 1 << 16];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let mut timeline = Timeline::default();
        loop {
            let is_last_look = has_ended.load(Ordering::SeqCst);
            match reader.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    return Err(
                        "the kernel's queue overflowed; raise `fs.inotify.max_queued_events`"
                            .into(),
                    );
                }
                Ok(event) => self
                    .describe(&event)
                    .into_iter()
                    .for_each(|it| timeline.add(it)),
                Err(Errno::AGAIN) if is_last_look => return Ok(timeline.early),
                Err(Errno::AGAIN | Errno::INTR) => thread::sleep(TIME_BETWEEN_LOOKS),
                Err(error) => return Err(format!("inotify cannot be read ({error})")),
            }
        }
    }

    fn describe(&self, event: &inotify::Event<'_>) -> Option<Event> {
        let name = event.file_name().map(|name| name.to_string_lossy());
        if event.events().contains(ReadFlags::CREATE) {
            return Some(Event::Mark(name?.into_owned()));
        }
        let folder = RepoPath::new(self.folders_by_watch.get(&event.wd())?);
        let path = name.map_or_else(|| folder.to_string(), |name| folder.join(&name));
        match event.events() {
            flags if !flags.contains(ReadFlags::OPEN) => None,
            flags if flags.contains(ReadFlags::ISDIR) => Some(Event::Folder(path)),
            _ => Some(Event::File(path)),
        }
    }
}
