//! A child with everything that it starts, none of which outlives this program.

#[cfg(unix)]
pub use unix::{ProcessGroup, SIGNALS, exit_code, interrupt_process};
#[cfg(not(unix))]
pub use windows::{ProcessGroup, SIGNALS, exit_code, interrupt_process};

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Command, ExitStatus, Stdio};

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    pub const SIGNALS: &[i32] = &[SIGINT, SIGTERM, SIGHUP];

    /// This program cannot act on SIGKILL. But the system then closes its end of a pipe, upon which
    /// the shell that reads the other end kills its own group.
    const WATCHDOG: &str = "trap '' INT TERM HUP; read -r line; kill -s KILL 0";

    /// Dropping this kills all that is left of the group.
    pub struct ProcessGroup {
        /// It leads the group, so the group's id cannot pass to another process.
        watchdog: Child,
    }

    impl ProcessGroup {
        pub fn start(mut command: Command) -> io::Result<(Self, Child)> {
            let watchdog = Command::new("sh")
                .args(["-c", WATCHDOG])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?;
            let group = Self { watchdog };
            let child = command.process_group(group.watchdog.id() as i32).spawn()?;
            Ok((group, child))
        }

        pub fn interrupt(&self) {
            self.signal(Signal::INT);
        }

        /// This fails if the group is gone already, which is what was wanted.
        fn signal(&self, signal: Signal) {
            let _ = kill_process_group(Pid::from_child(&self.watchdog), signal);
        }
    }

    impl Drop for ProcessGroup {
        fn drop(&mut self) {
            self.signal(Signal::KILL);
            let _ = self.watchdog.wait();
        }
    }

    /// This fails if the process is gone already, which is what was wanted.
    pub fn interrupt_process(id: u32) {
        if let Some(process) = Pid::from_raw(id as i32) {
            let _ = kill_process(process, Signal::INT);
        }
    }

    /// The code is negative if a signal ended the process.
    pub fn exit_code(status: ExitStatus) -> i32 {
        status
            .code()
            .unwrap_or_else(|| -status.signal().unwrap_or(1))
    }
}

#[cfg(not(unix))]
mod windows {
    use std::io;
    use std::process::{Child, Command, ExitStatus};

    pub const SIGNALS: &[i32] = signal_hook::consts::TERM_SIGNALS;

    /// There are no groups here, and after an exit the id may be another process's. So the tree of
    /// processes is ended only on request.
    pub struct ProcessGroup {
        child_id: u32,
    }

    impl ProcessGroup {
        pub fn start(mut command: Command) -> io::Result<(Self, Child)> {
            let child = command.spawn()?;
            let child_id = child.id();
            Ok((Self { child_id }, child))
        }

        pub fn interrupt(&self) {
            interrupt_process(self.child_id);
        }
    }

    pub fn interrupt_process(id: u32) {
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &id.to_string()])
            .output();
    }

    pub fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or(-1)
    }
}
