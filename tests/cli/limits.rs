//! Merging at the limits of the tree and of the numbers.

use vprof::__cli::{self, Callee, Cost, Model, NODE_LIMIT, Node};
use vprof::{Format, Kind, Profile};

use crate::models::{build, calls, counter, saved, values};

fn load(model: &Model) -> Profile {
    Profile::from_json(&__cli::to_json(model)).unwrap()
}

#[test]
fn past_the_limit_of_tree_nodes_the_totals_hold_and_the_sum_loads_again() {
    const FUNCTIONS: usize = 260;
    let half = |callers: std::ops::Range<usize>| {
        let sites = (0..FUNCTIONS).map(|at| counter(Kind::Time, &format!("f{at}"), 1, 1));
        let mut model = build(1, None, Vec::from_iter(sites));
        let own = Cost { nanos: 3, allocs: 0, bytes: 0, ..Default::default() };
        let mut add = |parent, site| {
            model.tree.add(Node { parent, callee: Callee::Function(site), calls: 1, own })
        };
        for caller in callers {
            let root = add(None, caller);
            (0..FUNCTIONS)
                .filter(|&callee| callee != caller)
                .for_each(|at| _ = add(Some(root), at));
        }
        load(&model)
    };
    let mut sum = half(0..FUNCTIONS / 2);
    sum.merge(&half(FUNCTIONS / 2..FUNCTIONS));
    let again = Profile::from_json(&sum.render(Format::Json)).unwrap();
    assert!(__cli::model(&again).tree == __cli::model(&sum).tree);

    let nodes = __cli::model(&sum).tree.nodes();
    assert_eq!(nodes.iter().filter(|node| node.callee != Callee::Other).count(), NODE_LIMIT);
    assert_eq!(nodes.iter().map(|node| node.calls).sum::<u64>(), 260 * 260);
    assert_eq!(nodes.iter().map(|node| node.own.nanos).sum::<u64>(), 3 * 260 * 260);
}

#[test]
fn figures_that_outgrow_their_width_stop_there_and_say_so() {
    let mut sum =
        Profile::from_json(&saved([calls("f", 1, 3), values("v", 2, &[0, u64::MAX])])).unwrap();
    for doubling in 1..=70 {
        sum.merge(&sum.clone());
        sum = Profile::from_json(&sum.render(Format::Json)).unwrap();
        assert_eq!(sum.to_string().contains("the largest number"), doubling >= 63, "{doubling}");
    }
    assert!(sum.iter().all(|entry| entry.count() == u64::MAX));
    assert_eq!(sum.get("v").unwrap().sum(), i128::MAX);
}

#[test]
fn registers_add_up_and_integers_wrap() {
    let mut site = values("v", 1, &[1]);
    let registers = &mut site.recorded.registers;
    (registers.ivar, registers.i64var, registers.dvar) =
        (vec![i32::MAX], vec![0, 1 << 60], vec![0.25]);
    let mut sum = load(&build(1, None, [site]));
    sum.merge(&sum.clone());
    let expected = format!("IVAR0 -2 I64VAR1 {} DVAR0 0.500000 \n", 1_u64 << 61);
    assert!(sum.render(Format::Classic).ends_with(&expected), "{}", sum.render(Format::Classic));
}
