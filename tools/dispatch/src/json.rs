//! JSON as Python writes it: ASCII only, with a space after each separator.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

/// Puts a space after each `,` and `:`.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

/// Writes a value on one line, and ends the line.
pub fn line(value: &Value) -> String {
    let mut bytes = Vec::with_capacity(2048);
    // A `Value` has only string keys, and a vector takes every write.
    let _ = value.serialize(&mut Serializer::with_formatter(&mut bytes, Spaced));
    finish(&String::from_utf8_lossy(&bytes))
}

/// Writes a value with one field to a line.
pub fn indented(value: &Value) -> String {
    finish(&format!("{value:#}"))
}

pub fn print(value: &Value) -> anyhow::Result<()> {
    gw_cli::output::bytes(line(value).as_bytes())
}

/// Makes JSON safe to print in any locale and in a CI log, and adds the final line break.
fn finish(json: &str) -> String {
    gw_cli::output::without_commands(escape_non_ascii(json)) + "\n"
}

/// Writes each character outside ASCII as one `\uXXXX`, or as two for a surrogate pair.
fn escape_non_ascii(json: &str) -> String {
    if json.is_ascii() {
        return json.to_owned();
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character.is_ascii() {
            escaped.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            escaped += &format!("\\u{unit:04x}");
        }
    }
    escaped
}
