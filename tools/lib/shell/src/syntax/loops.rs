//! `for`, `while` and `until`.

use std::cell::RefCell;
use std::rc::Rc;

use brush_parser::ast::{
    ArithmeticForClauseCommand, Command, CompoundList, ForClauseCommand, WhileOrUntilClauseCommand,
};
use gw_symbolic::{Case, Condition, Sources};

use crate::machine::{ARGUMENTS, Loop, Machine};
use crate::source::{Read, Unreadable};
use crate::status::Status;
use crate::variables::Variable;
use crate::words::Purpose;

/// A `while` loop that can take more turns than this is left unread.
const MAX_TURNS: usize = 100;
/// So is one that other programs keep going for more turns than this, as when it polls a service.
/// Each such turn adds unknowns, and multiplies the ways in which the script can go.
const MAX_TURNS_IN_DOUBT: usize = 6;

impl Machine<'_> {
    pub(super) fn for_loop(&mut self, clause: &ForClauseCommand) -> Read<()> {
        let mut items = Vec::new();
        match &clause.values {
            Some(words) => {
                for word in words {
                    items.extend(self.fields_of(&word.value, Purpose::List)?);
                }
            }
            None => items = self.variable(ARGUMENTS).elements(),
        }
        let has_no_turn = !Condition::any(items.iter().map(|item| item.when));
        self.only_if(has_no_turn, |machine| {
            machine.set_status(&Status::success());
            Ok(())
        })?;
        self.in_a_loop(|machine| {
            for Case { when, value } in items {
                machine.only_if(when, |machine| {
                    machine.assign(&clause.variable_name, Variable::of_text(value));
                    machine.turn(&clause.body.list);
                    Ok(())
                })?;
            }
            Ok(())
        })
    }

    /// `for ((start; test; step))`.
    pub(super) fn counting_loop(&mut self, clause: &ArithmeticForClauseCommand) -> Read<()> {
        self.require_bash()?;
        let (Some(start), Some(test), Some(step)) =
            (&clause.initializer, &clause.condition, &clause.updater)
        else {
            return Err(Unreadable);
        };
        self.arithmetic(&start.value)?;
        self.set_status(&Status::success());
        self.in_a_loop(|machine| {
            let mut left = Condition::FALSE;
            for _ in 0..MAX_TURNS {
                let is_over = machine.arithmetic(&test.value)?.is("0");
                left |= machine.live & is_over;
                machine.live &= !is_over;
                machine.turn(&clause.body.list);
                if machine.live.is_false() {
                    machine.live = left;
                    return Ok(());
                }
                machine.arithmetic(&step.value)?;
            }
            Err(Unreadable)
        })
    }

    /// The loop goes on while its test succeeds, or else while it fails.
    pub(super) fn while_loop(
        &mut self,
        clause: &WhileOrUntilClauseCommand,
        is_while: bool,
    ) -> Read<()> {
        let WhileOrUntilClauseCommand(test, body, _) = clause;
        let mut turns = Turns {
            test,
            body: &body.list,
            is_while,
            left: Condition::FALSE,
            status: Status::success(),
        };
        self.in_a_loop(|machine| {
            if begins_with_read(test) {
                machine.take_a_turn_for_each_line(&mut turns)?;
            }
            let mut turns_in_doubt = 0;
            for _ in 0..MAX_TURNS {
                if machine.live.is_false() {
                    machine.live = turns.left;
                    machine.set_status(&turns.status);
                    return Ok(());
                }
                let before = machine.live;
                turns.take_one(machine);
                if machine.live != before && machine.live.depends_on(Sources::UNREAD) {
                    turns_in_doubt += 1;
                }
                if turns_in_doubt > MAX_TURNS_IN_DOUBT {
                    break;
                }
            }
            Err(Unreadable)
        })
    }

    /// `read` takes whichever line is the next that is there, so after a few turns it could be any.
    /// Taking each line's turn under that line's own condition comes to the same, and is simple.
    fn take_a_turn_for_each_line(&mut self, turns: &mut Turns<'_>) -> Read<()> {
        let input = self.take_input();
        if input
            .unknowns()
            .any(|each| each.comes_from(Sources::UNREAD))
        {
            return Err(Unreadable);
        }
        let lines = input.lines();
        for Case { when, mut value } in lines.complete {
            // If the loop reads more than its one line, it finds an unread text.
            value.push_str("\n");
            value.push(&self.unread_value().into());
            self.state.streams.input = Rc::new(RefCell::new(value));
            self.only_if(when, |machine| {
                turns.take_one(machine);
                Ok(())
            })?;
        }
        self.state.streams.input = Rc::new(RefCell::new(lines.rest));
        Ok(())
    }

    fn in_a_loop(&mut self, turns: impl FnOnce(&mut Self) -> Read<()>) -> Read<()> {
        self.state.loops.push(Loop {
            broken: Condition::FALSE,
            continued: Condition::FALSE,
        });
        let result = turns(self);
        if let Some(finished) = self.state.loops.pop() {
            self.live |= finished.broken & !self.state.ended;
        }
        result
    }

    fn turn(&mut self, body: &CompoundList) {
        self.list(body);
        if let Some(current) = self.state.loops.last_mut() {
            let continued = std::mem::replace(&mut current.continued, Condition::FALSE);
            self.live |= continued & !self.state.ended;
        }
    }
}

/// A `while` or `until` loop that is under way.
struct Turns<'a> {
    test: &'a CompoundList,
    body: &'a CompoundList,
    is_while: bool,
    /// When the test has ended the loop.
    left: Condition,
    /// The status of the last turn, which becomes that of the loop.
    status: Status,
}

impl Turns<'_> {
    fn take_one(&mut self, machine: &mut Machine<'_>) {
        let succeeds = machine.test_list(self.test);
        let goes_on = if self.is_while { succeeds } else { !succeeds };
        self.left |= machine.live & !goes_on;
        machine.live &= goes_on;
        machine.turn(self.body);
        self.status = Status::choose(machine.live, &machine.state.status, &self.status);
    }
}

fn begins_with_read(test: &CompoundList) -> bool {
    let first = test.0.first().map(|item| &item.0.first.seq[..]);
    let Some([Command::Simple(command)]) = first else {
        return false;
    };
    command
        .word_or_name
        .as_ref()
        .is_some_and(|name| name.value == "read")
}
