//! Docstrings that a program reads, and ordinary ones beside them. `DOC` stands for the docstring.

use gw_prose::{Reason, Rules};

fn reason(source: &str) -> Reason {
    let rules = Rules::default();
    let [base, head] = ["old", "new"].map(|word| source.replace("DOC", word));
    gw_prose::prove(Some(base.as_bytes()), Some(head.as_bytes()), &rules).reason()
}

#[test]
fn a_docstring_that_a_program_reads_is_code() {
    for source in [
        "import typer\ndef main(): 'DOC'\ntyper.run(\n  main,\n)\n",
        "from click import command as cmd\n@cmd()\ndef main(): 'DOC'\n",
        "def greet(): 'DOC'\napp.command(name='hi')(greet)\n",
        "import fire\nclass Tool:\n  def add(self): 'DOC'\nfire.Fire(Tool)\n",
        "def index(): 'DOC'\napp.add_api_route('/', endpoint=index)\n",
        "class Users(views.APIView):\n  def get(self): 'DOC'\n",
        "from pydantic import Field\nfrom .base import Base\nclass User(Base): 'DOC'\n",
        "from .tools import offer\n@offer\ndef total(): 'DOC'\n",
        "app = App()\n@app.job()\ndef total(): 'DOC'\n",
        "def offer(f): return click.command()(f)\n@offer\ndef total(): 'DOC'\n",
        "tokens = ('N',)\ndef t_N(t): 'DOC'\n",
        "from lexer import *\ndef p_sum(p): 'sum : DOC'\n",
        "import cmd\nclass Shell(cmd.Cmd):\n  def do_quit(self, line): 'DOC'\n",
    ] {
        assert_eq!(reason(source), Reason::RuntimeDocstring, "{source}");
    }
}

#[test]
fn an_ordinary_docstring_beside_them_is_prose() {
    for source in [
        "import typer\ndef total(): 'DOC'\ndef main(): total()\ntyper.run(main)\n",
        "import asyncio\ndef main(): 'DOC'\nasyncio.run(main)\n",
        "import pydantic\nclass Missing(LookupError): 'DOC'\n",
        "class User(BaseModel):\n  def name(self): 'DOC'\n",
        "import functools, pytest\n@functools.cache\n@pytest.mark.slow\n@staticmethod\ndef total(): 'DOC'\n",
        "def logged(f):\n  g.__doc__ = f.__doc__\n  return g\n@logged\ndef total(): 'DOC'\n",
        "def p_value(sample): 'The DOC chance.'\n",
        "print(__doc__)\ndef total(): 'DOC'\n",
        "def total(): 'DOC\\n```total()```'\n",
    ] {
        assert_eq!(reason(source), Reason::ProseOnly, "{source}");
    }
}

#[test]
fn a_comment_that_a_tool_runs_is_code_and_the_prose_of_a_notebook_is_not() {
    let databricks = "# Databricks notebook source\n# MAGIC %md\n# MAGIC 1\n# COMMAND ----------\n# 2\n# MAGIC %sql\n# MAGIC 3\n";
    let jupytext = "# %% [markdown]\n# 1\n# %% tags=['4']\n# 2\n# %time 5\n# !ls 6\n# %% language='bash'\n# rm 3\n# %%\n# 7\n";
    for (source, code, prose) in [
        (databricks, "3", "12"),
        (jupytext, "3456", "127"),
        ("# MAGIC 1, 9% 2\n", "", "12"),
        (
            "# %%\n# cd 1\n# ! pip install 2 \\\n# 3\n# pip install 4\n# %R 5\n# 6?\n",
            "12356",
            "4",
        ),
        (
            "# coding: ascii\n# ---\n# jupyter:\n#  1\n# ---\n# rm 2\n# 3\n",
            "12",
            "3",
        ),
        ("# copy 1\n# 2?\n", "", "12"),
    ] {
        for (digits, want) in [(code, Reason::ToolDirective), (prose, Reason::ProseOnly)] {
            for digit in digits.chars() {
                let marked = source.replace(digit, "DOC");
                assert_eq!(reason(&marked), want, "{marked}");
            }
        }
    }
}

#[test]
fn the_words_by_which_airflow_finds_a_file_are_code() {
    let prove = |base: &str, head: &str| {
        gw_prose::prove(
            Some(base.as_bytes()),
            Some(head.as_bytes()),
            &Rules::default(),
        )
    };
    assert!(!prove("# Airflow DAG\nrun()\n", "# DAG\nrun()\n").is_prose());
    assert!(
        !prove(
            "'An asset.'\nimport airflow\n",
            "'A table.'\nimport airflow\n"
        )
        .is_prose()
    );
    assert!(
        prove(
            "# Airflow DAG\nfrom airflow import DAG\n",
            "from airflow import DAG\n"
        )
        .is_prose()
    );
}
