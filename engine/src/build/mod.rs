//! IR construction: builds trees for the hot paths of a profile, and groups them into regions.
//!
//! Nothing here accesses the running machine, so it can run on any thread.

mod builder;
mod execute;
mod guest;
mod history;
mod inlining;
mod opt;
mod path;
mod plan;
mod profile;
pub mod request;
pub mod trace;

use std::sync::Arc;

use crate::ir::interval::Interval;
use crate::ir::values::ValueTable;
use guest::GuestCode;
pub use history::History;
use plan::RegionSink;
use profile::Profile;
use request::CompileRequest;

/// Passes each new region for `request` to `emit`, hottest first. `history` must include `request`.
/// Returns `None` early if `emit` does.
pub fn build_regions(
    request: &CompileRequest,
    history: &History,
    emit: &mut RegionSink,
) -> Option<()> {
    let traces = &request.profile.traces;
    let values = &mut ValueTable::new();
    let guest = GuestCode {
        memory: &request.memory,
        history,
        edition: request.edition,
        ram_range: Interval::between(request.ram_range.start.0, request.ram_range.end.0 - 1),
        breakpoints: &request.breakpoints,
        passes: request.options.passes,
        inlinable_code: inlining::find_inlinable_code(history, &request.memory),
        st_targets: Default::default(),
        join_cache: Default::default(),
    };
    let profile = Profile::new(traces.iter().map(Arc::as_ref), &guest, values);
    plan::plan_regions(request, &guest, &profile, values, emit)
}
