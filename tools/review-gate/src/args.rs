//! The command line.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use gw_cli::ChangeArgs;
use gw_cli::Common;
use gw_impact::Shard;

use crate::scope_source::{Source, SourceParser};

/// Run the tests that a change can reach, and block only on failures that it introduced.
#[derive(Parser)]
#[command(name = "review-gate", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the tests and compare their failures with the base's (exit 1 only when it blocks)
    Run {
        #[command(flatten)]
        policy: PolicyArgs,
        #[command(flatten)]
        tests: TestArgs,
    },
    /// Show which tests would run, and why
    Scope {
        #[command(flatten)]
        answer: AnswerArgs,
        #[command(flatten)]
        tests: ScopeArgs,
    },
    /// Run the suite and write the test map, so that `run` can leave out what a change cannot reach
    Record(RecordArgs),
    /// Run pytest on what the edits since its last run can reach, as `pytest --gatewright` does
    Pytest(PytestArgs),
    /// Sum up the evidence log: the time saved, why whole runs happened, and the flakiest tests
    Report(ReportArgs),
    /// Estimate what share of the suite's time each past commit would have cost
    History(HistoryArgs),
    /// Write each test file's recorded time to a file; once that is committed, --shard balances by it
    Balance {
        /// The test map; repeatable [default: gatewright/test-map in the git directory]
        #[arg(long = "map", value_name = "FILE")]
        maps: Vec<PathBuf>,
    },
    /// Run the scope at the base now, and store the result for `run` (exit 1 if it is of no use)
    Baseline(TestArgs),
    /// Read one JUnit file, and say whether it shows a whole run
    Results {
        /// The JUnit XML
        file: PathBuf,
        /// The runner's exit status
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        exit_code: Option<i32>,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Scope")]
pub struct ScopeArgs {
    /// A workflow whose filter groups map source to tests; repeatable [default: in a Spec Kitty project, its own]
    #[arg(long = "workflow", value_name = "FILE")]
    pub workflows: Vec<PathBuf>,
    /// The census, which gives the tests of groups that list only source
    #[arg(long, value_name = "FILE")]
    pub census: Option<PathBuf>,
    /// A work package, whose frontmatter may set `pre_review_test_scope`
    #[arg(long, value_name = "FILE")]
    pub wp: Option<PathBuf>,
    /// Where the scope comes from [default: the first that applies]
    #[arg(long, value_name = "SOURCE", value_parser = SourceParser)]
    pub scope_source: Option<Source>,
    #[command(flatten)]
    pub maps: MapArgs,
    #[command(flatten)]
    pub command: CommandArgs,
    #[command(flatten)]
    pub change: ChangeArgs,
}

#[derive(Args)]
pub struct MapArgs {
    /// The test map; repeat it to combine the maps of shards [default: gatewright/test-map in the git directory]
    #[arg(long = "map", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Take the test files of shard I of N
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Running")]
pub struct CommandArgs {
    /// A shell command that runs {targets} and writes JUnit XML to {output_file} [default: pytest]
    #[arg(long, value_name = "CMD")]
    pub test_command: Option<String>,
    /// More arguments for pytest
    #[arg(last = true, value_name = "PYTEST_ARGS")]
    pub pytest_arguments: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Answer")]
pub struct AnswerArgs {
    /// Show the chain from the change to this test, or why it is safe to skip
    #[arg(long, value_name = "TEST")]
    pub explain: Option<String>,
    /// Write the targets for `pytest @FILE`; if there are none, it gets the quickest test
    #[arg(long, value_name = "FILE")]
    pub args_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct RecordArgs {
    /// Run every test, and not only what has changed since the map was written
    #[arg(long)]
    pub refresh: bool,
    /// Run every test, and exit 1 if one fails that the earlier map would have left out
    #[arg(long)]
    pub audit: bool,
    /// Exit 1 if a test failed; the map is written all the same
    #[arg(long)]
    pub block: bool,
    /// Also write the results of the tests that ran, as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junitxml: Option<PathBuf>,
    /// The limit for the run [default: none]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<NonZeroU64>,
    #[command(flatten)]
    pub maps: MapArgs,
    #[command(flatten)]
    pub command: CommandArgs,
}

#[derive(Args)]
pub struct PytestArgs {
    /// The interpreter [default: that of the active environment, `.venv` or `venv`]
    #[arg(long, value_name = "FILE")]
    pub python: Option<PathBuf>,
    /// The arguments for pytest
    #[arg(last = true, value_name = "PYTEST_ARGS")]
    pub arguments: Vec<String>,
}

#[derive(Args)]
pub struct ReportArgs {
    /// The evidence log; repeatable [default: gatewright/review-gate.jsonl in the git directory]
    #[arg(long = "evidence", value_name = "FILE")]
    pub logs: Vec<PathBuf>,
    /// Also write one self-contained page, with a chart
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// The test map, for the tests that always run [default: gatewright/test-map in the git directory]
    #[arg(long = "map", value_name = "FILE")]
    pub map: Option<PathBuf>,
}

#[derive(Args)]
pub struct HistoryArgs {
    /// A branch, commit or range
    #[arg(default_value = "HEAD")]
    pub revisions: String,
    /// How many commits to take, merges aside
    #[arg(
        short = 'n',
        long = "max-count",
        value_name = "N",
        default_value_t = 200
    )]
    pub count: usize,
    /// Also write one self-contained page, with a chart
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// The test map; repeatable [default: gatewright/test-map in the git directory]
    #[arg(long = "map", value_name = "FILE")]
    pub maps: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct TestArgs {
    /// A shell command that prepares a fresh checkout of the base
    #[arg(long, value_name = "CMD")]
    pub setup_command: Option<String>,
    /// The limit for each run of the tests [default: none]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<NonZeroU64>,
    /// Run the base again even if its result is stored, as after a change of environment
    #[arg(long)]
    pub refresh: bool,
    #[command(flatten)]
    pub scope: ScopeArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyArgs {
    /// Exit 1 on new failures, instead of warning
    #[arg(long)]
    pub block: bool,
    /// Block, and also when there is no verdict
    #[arg(long)]
    pub strict: bool,
    /// Run everything, and exit 1 if the scope would have left out a test that newly fails
    #[arg(long)]
    pub audit: bool,
    /// Run the tests, but pass whatever they show; the evidence log says so
    #[arg(long)]
    pub force: bool,
    /// Run nothing; the evidence log says so
    #[arg(long, alias = "skip-pre-review-gate")]
    pub skip: bool,
    /// The evidence log to append to [default: gatewright/review-gate.jsonl in the git directory]
    #[arg(long, value_name = "FILE")]
    pub evidence: Option<PathBuf>,
    /// Measure coverage with pytest-cov, and write coverage.py's JSON report for `coverage-diff`
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
    /// Spec Kitty's baseline-tests.json [default: the one of --wp]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
}
