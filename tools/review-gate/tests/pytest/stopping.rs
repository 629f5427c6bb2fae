//! A run that is stopped tears its fixtures down, and keeps the failures that it has seen.

#[cfg(unix)]
use std::{process::Stdio, time::Duration};

#[cfg(unix)]
use gw_testkit::program;

use crate::shop::*;

#[cfg(unix)]
const SLOW: &str = "
import pathlib, time, pytest
@pytest.fixture
def server():
    yield
    time.sleep(0.5)
    pathlib.Path('../stopped').write_text('')
def test_slow(server):
    pathlib.Path('../started').write_text('')
    time.sleep(600)
";

#[test]
#[cfg(unix)]
fn an_interrupt_reaches_pytest_through_any_wrapper() {
    for (signal, command) in [
        ("INT", "python -m pytest > ../log 2>&1; echo done"),
        ("TERM", "sh -c 'python -m pytest; echo done'"),
    ] {
        let project = shop(&[(TEST, SLOW)]);
        project.write(SOURCE, HARMLESS);
        let mut gate = project.command(program("review-gate"));
        gate.args(["run", "--test-command", command]);
        let mut gate = gate
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !project.outside("started").exists() && gate.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        project.shell(&format!("kill -s {signal} {}", gate.id()));
        assert_eq!(gate.wait().unwrap().code(), Some(2));
        assert!(project.outside("stopped").exists(), "{command}");
    }
}

#[test]
fn a_failure_whose_teardown_outlasts_the_time_limit_blocks() {
    let tests = "
import time, pytest
from shop.price import RATE
@pytest.fixture
def server():
    yield
    time.sleep(0 if RATE == 1 else 600)
def test_rate(server): assert RATE == 1
";
    let project = shop(&[(TEST, tests)]);
    project.write(SOURCE, BREAK);
    let run = run(&project, &["--block", "--timeout=10"]);
    assert_eq!(summary(run.exits(1)), "new_failures new=test_rate");
    assert_eq!(run.json()["run_state"], "timed_out");
}
