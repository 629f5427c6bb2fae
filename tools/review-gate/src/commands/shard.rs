//! Narrows a workspace's scope to the shard that `--shard` names.

use anyhow::Result;

use crate::args::ScopeArgs;
use crate::scope_source::Source;
use crate::sides::HeadSide;
use crate::workspace::{Equipment, Workspace};

/// A scope from a map is narrowed already. Any other names folders, so pytest lists their tests.
pub fn narrow(workspace: &mut Workspace, args: &ScopeArgs, equipment: &Equipment) -> Result<()> {
    let Some(shard) = args.maps.shard else {
        return Ok(());
    };
    if workspace.scope.source == Source::Recorded || workspace.scope.targets.is_empty() {
        return Ok(());
    }
    let mut head = HeadSide::prepare(workspace, equipment)?;
    head.set_up()?;
    workspace.scope = head.shard_scope(shard, workspace)?;
    Ok(())
}
