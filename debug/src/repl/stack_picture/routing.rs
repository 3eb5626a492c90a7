//! Routes arrows between the rows of one column.
//!
//! An arrow leaves its row horizontally, follows a vertical *lane* beside the column, and returns
//! to its target row. Arrows share a lane only if their row ranges are disjoint, and each end has a
//! *port* of its own on its row. So two arrows can cross at a right angle, but never overlap.

use std::collections::BTreeMap;

/// The path of one arrow.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Route {
    /// The lane. Lane 0 is nearest to the column.
    pub lane: usize,
    /// The ports on the source row and on the target row, numbered from the top of the row.
    pub ports: [usize; 2],
}

/// The routes on one side of the column.
pub(super) struct Routing {
    pub routes: Vec<Route>,
    pub lane_count: usize,
    /// The number of ports of each row that has any.
    pub port_counts: BTreeMap<usize, usize>,
}

/// Returns a route for each of `arrows`, which are pairs of a source row and a target row.
pub(super) fn route_arrows(arrows: &[[usize; 2]]) -> Routing {
    let mut routes = vec![Route::default(); arrows.len()];
    // Shorter arrows take the inner lanes, so that nested arrows do not cross.
    let mut order: Vec<usize> = (0..arrows.len()).collect();
    order.sort_by_key(|&arrow| arrows[arrow][0].abs_diff(arrows[arrow][1]));
    let mut lanes: Vec<Vec<(usize, usize)>> = Vec::new();
    for arrow in order {
        let [source, target] = arrows[arrow];
        let (top, bottom) = (source.min(target), source.max(target));
        // An arrow may start on the row on which another ends, because its port is lower.
        let is_disjoint = |&(other_top, other_bottom): &(usize, usize)| {
            let is_apart = other_bottom <= top || bottom <= other_top;
            is_apart && (other_top, other_bottom) != (top, bottom)
        };
        let lane =
            lanes.iter().position(|lane| lane.iter().all(is_disjoint)).unwrap_or(lanes.len());
        lanes.resize(lanes.len().max(lane + 1), Vec::new());
        lanes[lane].push((top, bottom));
        routes[arrow].lane = lane;
    }

    // On a row, the arrows that turn upward come first, from the inner lane outward. Those that
    // turn downward follow, from the outer lane inward.
    let mut ends: Vec<(usize, usize)> =
        (0..arrows.len()).flat_map(|arrow| [(arrow, 0), (arrow, 1)]).collect();
    ends.sort_by_key(|&(arrow, end)| {
        let (turns_downward, lane) =
            (arrows[arrow][1 - end] > arrows[arrow][end], routes[arrow].lane);
        (turns_downward, if turns_downward { lanes.len() - lane } else { lane })
    });
    let mut port_counts = BTreeMap::new();
    for (arrow, end) in ends {
        let count = port_counts.entry(arrows[arrow][end]).or_default();
        routes[arrow].ports[end] = std::mem::replace(count, *count + 1);
    }
    Routing { routes, lane_count: lanes.len(), port_counts }
}
