//! Reads JSON from a text.

use serde_json::Value as Json;

use crate::case::Case;
use crate::condition::Condition;
use crate::data::{Field, Piece, Text, Value};

/// While JSON is parsed, this character stands for a stretch of a string that depends on unknowns.
const GAP: char = '\u{F8FF}';

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        with_gaps_filled(json, &[])
    }
}

impl Text {
    /// The JSON values that stand in the text one after another, or `None` if we cannot tell.
    pub fn json_values(&self) -> Option<Vec<Case<Value>>> {
        self.whole_values()
            .or_else(|| self.values_with_gaps())
            .or_else(|| self.values_of_each_alternative())
    }

    /// This covers what `toJSON` or `jq` wrote, with only white space around it.
    fn whole_values(&self) -> Option<Vec<Case<Value>>> {
        let mut values = Vec::new();
        for piece in &self.pieces {
            match &piece.value {
                Piece::Json(value, _) => values.push(Case::new(piece.when, value.clone())),
                Piece::Known(known) if known.trim().is_empty() => {}
                _ => return None,
            }
        }
        Some(values)
    }

    /// This covers JSON that is written by hand, with results inside its strings.
    fn values_with_gaps(&self) -> Option<Vec<Case<Value>>> {
        let mut outline = String::new();
        let mut gaps = Vec::new();
        for piece in &self.spelled_out().pieces {
            match &piece.value {
                Piece::Known(known) if known.contains(GAP) => return None,
                Piece::Known(known) if piece.when.is_true() => outline += known,
                Piece::Known(known) if known.contains(['"', '\\', '\n']) => return None,
                _ => {
                    outline += &format!("{GAP}{}{GAP}", gaps.len());
                    gaps.push(Self::of_pieces([piece.clone()]));
                }
            }
        }
        let values = parse_all(&outline)?;
        if values.iter().any(has_gap_in_a_name) {
            return None;
        }
        let filled = values.iter().map(|json| with_gaps_filled(json, &gaps));
        Some(filled.map(Case::always).collect())
    }

    fn values_of_each_alternative(&self) -> Option<Vec<Case<Value>>> {
        let mut values = Vec::new();
        for alternative in self.known_alternatives()? {
            for json in parse_all(&alternative.value)? {
                values.push(Case::new(alternative.when, Value::from(&json)));
            }
        }
        Some(values)
    }
}

fn parse_all(text: &str) -> Option<Vec<Json>> {
    let values = serde_json::Deserializer::from_str(text).into_iter();
    values.collect::<Result<_, _>>().ok()
}

fn has_gap_in_a_name(json: &Json) -> bool {
    match json {
        Json::Array(items) => items.iter().any(has_gap_in_a_name),
        Json::Object(fields) => fields
            .iter()
            .any(|(name, value)| name.contains(GAP) || has_gap_in_a_name(value)),
        _ => false,
    }
}

fn with_gaps_filled(json: &Json, gaps: &[Text]) -> Value {
    match json {
        Json::Null => Value::null(),
        Json::Bool(holds) => Condition::from(*holds).into(),
        Json::Number(number) => number.as_f64().unwrap_or(f64::NAN).into(),
        Json::String(string) if gaps.is_empty() => string.as_str().into(),
        Json::String(string) => {
            let mut text = Text::default();
            for (index, part) in string.split(GAP).enumerate() {
                let gap = part.parse().ok().and_then(|number: usize| gaps.get(number));
                match gap {
                    Some(gap) if index % 2 == 1 => text.push(gap),
                    _ => text.push_str(part),
                }
            }
            text.into()
        }
        Json::Array(items) => {
            let items = items.iter().map(|item| with_gaps_filled(item, gaps));
            Value::array(items.map(Case::always))
        }
        Json::Object(fields) => Value::object(
            fields
                .iter()
                .map(|(name, value)| Case::always(Field::new(name, with_gaps_filled(value, gaps)))),
        ),
    }
}
