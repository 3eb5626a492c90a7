//! The call graph of a module: its strongly connected components, bottom-up order and recursion.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, Callee, DataRun, Line, Module, Symbol, Value};

/// A directed graph with an edge for each call, labeled with the call's source line.
///
/// A function's node index equals its index in [`Module::functions`]. Two more nodes follow: one
/// for the target of all indirect calls, and one for all hand-written assembly. Helper calls have
/// no edge.
pub struct CallGraph {
    graph: DiGraph<(), Line>,
    nodes: FxHashMap<Symbol, NodeIndex>,
    function_count: usize,
    /// The strongly connected components and their members, both in depth-first postorder.
    components: Vec<Vec<NodeIndex>>,
    /// For each node, the index of its component.
    component_indices: Vec<usize>,
}

impl CallGraph {
    /// Builds the graph of the direct calls in `module`.
    pub fn from_direct_calls(module: &Module) -> Self {
        Self::build(module, [], &[])
    }

    /// Builds a conservative graph of all calls in `module`. Hand-written assembly defines
    /// `assembly_labels` and refers to `assembly_imports`. The assembly and every indirect call may
    /// call any address-taken symbol or import.
    pub fn from_all_calls(
        module: &Module,
        assembly_labels: impl IntoIterator<Item = Symbol>,
        assembly_imports: impl IntoIterator<Item = Symbol>,
    ) -> Self {
        let mut indirect_targets = Vec::from_iter(module.find_address_taken_symbols());
        indirect_targets.sort();
        indirect_targets.extend(assembly_imports);
        Self::build(module, assembly_labels, &indirect_targets)
    }

    fn build(
        module: &Module,
        assembly_labels: impl IntoIterator<Item = Symbol>,
        indirect_targets: &[Symbol],
    ) -> Self {
        let mut graph = DiGraph::new();
        let function_nodes: Vec<_> =
            module.functions.iter().map(|function| (function.symbol, graph.add_node(()))).collect();
        let [indirect_node, assembly_node] = [graph.add_node(()), graph.add_node(())];
        let assembly_nodes = assembly_labels.into_iter().map(|label| (label, assembly_node));
        let mut this = Self {
            graph,
            nodes: assembly_nodes.chain(function_nodes).collect(),
            function_count: module.functions.len(),
            components: Vec::new(),
            component_indices: Vec::new(),
        };
        for (caller, function) in (0..).map(NodeIndex::new).zip(&module.functions) {
            for (call, origin) in function.calls() {
                if let Some(callee) = this.get_callee_node(call) {
                    this.graph.add_edge(caller, callee, origin.line);
                }
            }
            // `Op::Allocate` calls the runtime function that is listed in `requires`.
            if function.has_variable_length_arrays() {
                this.add_edges(caller, &function.required_symbols, function.line);
            }
        }
        this.add_edges(indirect_node, indirect_targets, Line::default());
        this.add_edges(assembly_node, indirect_targets, Line::default());
        this.compute_components();
        this
    }

    fn add_edges(&mut self, caller: NodeIndex, callees: &[Symbol], line: Line) {
        for &callee in callees.iter().filter_map(|symbol| self.nodes.get(symbol)) {
            self.graph.add_edge(caller, callee, line);
        }
    }

    fn get_callee_node(&self, call: &Call) -> Option<NodeIndex> {
        match (call.callee, call.direct_callee()) {
            (Callee::Helper(_), _) => None,
            (Callee::Address(_), Some(symbol)) => self.nodes.get(&symbol).copied(),
            (Callee::Address(_), None) => Some(NodeIndex::new(self.function_count)),
        }
    }

    /// Computes the components and sorts them by postorder. The generated code depends on their
    /// order, which `kosaraju_scc` leaves partly unspecified.
    fn compute_components(&mut self) {
        let mut search = DfsPostOrder::empty(&self.graph);
        let (mut ranks, mut next_rank) = (vec![0; self.graph.node_count()], 0);
        for root in self.graph.node_indices() {
            search.move_to(root);
            while let Some(node) = search.next(&self.graph) {
                ranks[node.index()] = next_rank;
                next_rank += 1;
            }
        }
        self.components = kosaraju_scc(&self.graph);
        for members in &mut self.components {
            members.sort_by_key(|node| ranks[node.index()]);
        }
        self.components.sort_by_key(|members| members.last().map(|node| ranks[node.index()]));
        self.component_indices = vec![0; ranks.len()];
        for (index, members) in self.components.iter().enumerate() {
            members.iter().for_each(|node| self.component_indices[node.index()] = index);
        }
    }

    fn is_same_component(&self, first: NodeIndex, second: NodeIndex) -> bool {
        self.component_indices[first.index()] == self.component_indices[second.index()]
    }

    /// Returns the function indices of each strongly connected component, callees before callers.
    pub fn components_bottom_up(&self) -> impl Iterator<Item = Vec<usize>> {
        self.components.iter().map(|members| {
            let indices = members.iter().map(|node| node.index());
            indices.filter(|&index| index < self.function_count).collect()
        })
    }

    /// Returns true if `call`, made by the function `caller`, can call `caller` directly or
    /// indirectly.
    pub fn may_recurse(&self, caller: Symbol, call: &Call) -> bool {
        let caller = self.nodes[&caller];
        self.get_callee_node(call).is_some_and(|callee| self.is_same_component(caller, callee))
    }

    /// Returns true if the function at `function_index` is part of a cycle.
    pub fn is_recursive(&self, function_index: usize) -> bool {
        let node = NodeIndex::new(function_index);
        self.graph.neighbors(node).any(|callee| self.is_same_component(node, callee))
    }

    /// Returns, for each recursive component, the shortest cycle through its first function. Each
    /// element of a cycle is a caller's index and the line of the call.
    pub fn find_cycles(&self) -> impl Iterator<Item = Vec<(usize, Line)>> {
        let starts = self.components.iter().filter_map(|members| members.iter().min());
        starts
            .filter(|start| self.is_recursive(start.index()))
            .map(|&start| self.find_shortest_cycle(start))
    }

    /// Returns the shortest cycle through `start`, which must be recursive. The search is
    /// breadth-first, and breaks ties by call order.
    fn find_shortest_cycle(&self, start: NodeIndex) -> Vec<(usize, Line)> {
        let mut incoming_edges = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while !incoming_edges.contains_key(&start) {
            let caller = queue.pop_front().expect("`start` is on a cycle");
            let mut edges: Vec<_> = self.graph.edges(caller).collect();
            edges.sort_by_key(EdgeRef::id);
            for edge in edges {
                let callee = edge.target();
                if self.is_same_component(start, callee) && !incoming_edges.contains_key(&callee) {
                    incoming_edges.insert(callee, edge);
                    queue.push_back(callee);
                }
            }
        }
        let path = std::iter::successors(Some(incoming_edges[&start]), |edge| {
            (edge.source() != start).then(|| incoming_edges[&edge.source()])
        });
        let mut cycle: Vec<_> = path.map(|edge| (edge.source().index(), *edge.weight())).collect();
        cycle.reverse();
        cycle
    }
}

impl Module {
    /// Returns the symbols that are used other than as the callee of a direct call.
    pub fn find_address_taken_symbols(&self) -> FxHashSet<Symbol> {
        let mut use_counts = FxHashMap::<Symbol, i32>::default();
        for function in &self.functions {
            function.visit_values(|value| {
                if let Value::Symbol(symbol, _) = *value {
                    *use_counts.entry(symbol).or_default() += 1;
                }
            });
            for callee in function.calls().filter_map(|(call, _)| call.direct_callee()) {
                *use_counts.entry(callee).or_default() -= 1;
            }
        }
        let in_code = use_counts.into_iter().filter(|&(_, count)| count > 0);
        let in_data = self.data.iter().flat_map(|data| &data.runs).filter_map(|run| match run {
            DataRun::Address(symbol, _) => Some(*symbol),
            DataRun::Words(_) | DataRun::Zeros(_) => None,
        });
        in_code.map(|(symbol, _)| symbol).chain(in_data).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Binding, Builder, SymbolInfo};

    /// Builds a module in which function `i` calls each of `callees[i]`, on line `callee + 1`.
    fn build_module(callees: &[&[u32]]) -> Module {
        let mut module = Module::default();
        for &targets in callees {
            let (name, binding, line) = (String::new(), Binding::Internal, Line::default());
            let info = SymbolInfo { name, binding, line, signature: None, variable: None };
            let mut builder = Builder::new(module.declare_symbol(info), line, 0);
            for &target in targets {
                builder.origin.line.number = target + 1;
                builder.emit_call(
                    Callee::Address(Value::Symbol(Symbol(target), 0)),
                    vec![],
                    0,
                    false,
                );
            }
            module.functions.push(builder.finish());
        }
        module
    }

    fn list_recursive(graph: &CallGraph) -> Vec<usize> {
        (0..graph.function_count).filter(|&index| graph.is_recursive(index)).collect()
    }

    #[test]
    fn call_graph_orders_components_bottom_up() {
        let module = build_module(&[&[4, 1], &[2, 3], &[3], &[1, 5], &[4], &[]]);
        let graph = CallGraph::from_direct_calls(&module);
        let components: Vec<_> = graph.components_bottom_up().filter(|c| !c.is_empty()).collect();
        assert_eq!(components, [vec![4], vec![5], vec![3, 2, 1], vec![0]]);
        assert_eq!(list_recursive(&graph), [1, 2, 3, 4]);
        let line = |number| Line { file: 0, number };
        let cycles: Vec<_> = graph.find_cycles().collect();
        assert_eq!(cycles, [vec![(4, line(5))], vec![(1, line(4)), (3, line(2))]]);
    }

    #[test]
    fn call_graph_finds_recursion_through_assembly() {
        let module = build_module(&[&[1], &[2]]);
        assert!(list_recursive(&CallGraph::from_direct_calls(&module)).is_empty());
        let graph = CallGraph::from_all_calls(&module, [Symbol(2)], [Symbol(1)]);
        assert_eq!(list_recursive(&graph), [1]);
    }
}
