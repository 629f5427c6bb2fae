//! Cucumber's tag expressions: `@a and not (@b or @c)`.

use anyhow::{Result, bail, ensure};

/// In postfix order, so that neither reading nor evaluating recurses.
pub struct TagExpression(Vec<Item>);

#[derive(PartialEq, PartialOrd)]
enum Item {
    Open,
    Or,
    And,
    Not,
    Close,
    Tag(String),
}

impl TagExpression {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut done, mut pending, mut wants_operand) = (Vec::new(), Vec::new(), true);
        let items = items(text)?;
        let is_empty = items.is_empty();
        for item in items {
            ensure!(
                wants_operand == matches!(item, Item::Open | Item::Not | Item::Tag(_)),
                "an operator or a tag is missing"
            );
            wants_operand = !matches!(item, Item::Close | Item::Tag(_));
            match item {
                Item::Tag(_) => done.push(item),
                Item::Open | Item::Not => pending.push(item),
                Item::Close => {
                    done.extend(std::iter::from_fn(|| {
                        pending.pop_if(|top| *top != Item::Open)
                    }));
                    ensure!(pending.pop().is_some(), "a `)` has no `(`");
                }
                Item::And | Item::Or => {
                    done.extend(std::iter::from_fn(|| pending.pop_if(|top| *top >= item)));
                    pending.push(item);
                }
            }
        }
        ensure!(
            (is_empty || !wants_operand) && !pending.contains(&Item::Open),
            "it ends too early"
        );
        done.extend(pending.into_iter().rev());
        Ok(Self(done))
    }

    pub fn matches(&self, tags: &[&str]) -> bool {
        let mut values = Vec::<bool>::new();
        for item in &self.0 {
            let mut pop = || values.pop().unwrap_or_default();
            let value = match item {
                Item::Tag(name) => tags.contains(&name.as_str()),
                Item::And => pop() & pop(),
                Item::Or => pop() | pop(),
                _ => !pop(),
            };
            values.push(value);
        }
        values.pop().unwrap_or(true)
    }
}

fn items(text: &str) -> Result<Vec<Item>> {
    let (mut items, mut word, mut chars) = (Vec::new(), String::new(), text.chars().chain([' ']));
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(escaped @ ('(' | ')' | '\\' | ' ')) => word.push(escaped),
                _ => bail!("a backslash may only come before a bracket, a space or a backslash"),
            },
            _ if c == '(' || c == ')' || c.is_whitespace() => {
                let operators = [("and", Item::And), ("or", Item::Or), ("not", Item::Not)];
                let item = operators
                    .into_iter()
                    .find(|(name, _)| *name == word)
                    .map(|(_, item)| item);
                items.extend(
                    Some(std::mem::take(&mut word))
                        .filter(|word| !word.is_empty())
                        .map(|word| item.unwrap_or(Item::Tag(word))),
                );
                items.extend(
                    [('(', Item::Open), (')', Item::Close)]
                        .into_iter()
                        .find(|(mark, _)| *mark == c)
                        .map(|(_, item)| item),
                );
            }
            _ => word.push(c),
        }
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn not_binds_tighter_than_and_and_and_than_or() {
        for (text, want) in [
            ("", true),
            ("@a or @b and @c", true),
            ("(@a or @b) and @c", false),
            ("not @b and @c", false),
            (r"not not @x\(1\)", true),
        ] {
            assert_eq!(
                TagExpression::parse(text)
                    .unwrap()
                    .matches(&["@a", "@x(1)"]),
                want,
                "{text}"
            );
        }
        assert!(
            ["@a @b", "@a and", "(@a", "@a)", "or"]
                .iter()
                .all(|text| TagExpression::parse(text).is_err())
        );
    }
}
