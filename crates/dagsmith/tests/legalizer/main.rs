//! The legalizer's expansions and combines must keep the meaning of what they rewrite.
//!
//! Each case has the real legalizer rewrite an expression for a poor CPU with random features, and compares the DAG that
//! comes out with the expression, for all inputs. `LEGALIZER_ROUNDS=N` tries N times as many sets of features.

mod execution;
mod expressions;

use std::path::Path;

use base::Source;
use codegen::dag::{Dag, Emit, Payload};
use codegen::legalize::{self, Legality};
use expressions::{Expression, operations, stored};
use logic::Sampler;
use ops::{Access, Op, Vt};
use proof::Standing;
use proof::graphs::Judge;
use target::{FeatureSet, Target};

const CONFLICTS: u32 = 1500;

fn poor_cpu((has_bytes, is_big_endian): (bool, bool)) -> Target {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let source = Source::read(&folder.join("tests/legalizer/poor.td")).unwrap();
    let macros: Vec<_> = has_bytes.then(|| "BYTES".into()).into_iter().collect();
    let records =
        tablegen::parse_all(vec![source], &tablegen::SearchPath(vec![folder.join("targets")]), &macros).unwrap();
    Target { is_big_endian, ..target_compiler::compile(&records).unwrap() }
}

/// Each feature of the description with a chance of `eighths` in eight.
fn features(target: &Target, sampler: &mut Sampler, eighths: u32) -> FeatureSet {
    let own = target.features.list.entries().filter(|(_, info)| info.description.is_empty());
    let mut names: Vec<_> = own.map(|(_, info)| format!("+{}", info.name)).collect();
    names.retain(|name| sampler.below(8) < if name == "+vectors" { 5 } else { eighths });
    // No CPU does without some test of order, and some way to shift right.
    for needed in [["+setlt", "+setult", "+setgt"], ["+srl", "+sra", "+srl-by-one"]] {
        names.push(needed[sampler.below(3) as usize].into());
    }
    target.features.apply(target.features.default, &names.join(","))
}

struct Bench<'t> {
    target: &'t Target,
    legality: Legality<'t>,
    features: FeatureSet,
    judge: &'t Judge<'t>,
    sampler: Sampler,
    /// How many cases were proved, and how many only tested.
    counts: &'t std::cell::Cell<[u32; 2]>,
}

impl Bench<'_> {
    /// If `must_be_proved` is not set, it is enough that no sample is wrong.
    fn check(&mut self, expression: Option<Expression>, must_be_proved: bool) {
        let Some(expression) = expression else { return };
        let vt = stored(expression.vt());
        let expression = expression.resized(vt, self.sampler.below(2) == 0);
        let dag = self.legalized(&expression);
        let standing = self.judge.judge(|graph| {
            let wanted = expression.mean(graph, &mut [None; 3])?;
            graph.turn_to_what_is_done();
            execution::run(&dag, graph, 2 + vt.bits().max(16))?;
            let found = execution::load(graph, graph.terms().zero(16), vt);
            let found = graph.value(vt, found);
            graph.claim_equal(found, wanted);
            Some(())
        });
        let is_proved = standing == Standing::Proved;
        assert!(
            is_proved || standing == Standing::Tested && !must_be_proved,
            "{standing:?}\n{}",
            self.describe(&expression, &dag)
        );
        let [proved, tested] = self.counts.get();
        self.counts.set([proved + u32::from(is_proved), tested + u32::from(!is_proved)]);
    }

    fn legalized(&mut self, expression: &Expression) -> Dag {
        let mut dag = Dag::default();
        dag.reset(self.target);
        dag.info.features = self.features;
        let (result, address) = (expression.build(&mut dag), dag.index(0));
        dag.store(result, address, Access::new(expression.vt(), 1 << self.sampler.below(5)));
        dag.end(Op::Unreachable, &[], Payload::NONE, &[]);
        if let Err(failure) = legalize::run(&mut dag, &mut self.legality, &mut legalize::Scratch::default()) {
            panic!("{}\n{}", failure.diagnostic, self.describe(expression, &Dag::default()));
        }
        dag
    }

    fn describe(&self, expression: &Expression, dag: &Dag) -> String {
        let present = self.target.features.list.entries().filter(|&(feature, _)| self.features.has(feature));
        let names: std::collections::BTreeSet<_> = present.map(|(_, info)| &info.name).collect();
        let printer = codegen::dag::Printer { dag, target: self.target, symbols: None };
        let listing = |(block, _)| {
            let nodes = dag.listed(block).iter().map(|&node| format!("  {}\n", printer.node(node, None)));
            format!("{block:?} {:?}\n{}  {:?}\n", dag.parameters(block), nodes.collect::<String>(), dag.edges(block))
        };
        let listing: String = dag.blocks.entries().map(listing).collect();
        format!("{expression:?}\nwith {names:?}, big-endian: {}\n{listing}", self.target.is_big_endian)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.sampler.below(choices.len() as u32) as usize].clone()
    }

    fn constant(&mut self, vt: Vt) -> Expression {
        Expression::constant(&mut self.sampler, vt)
    }

    /// Operations on operations, with constants and changes of width, as combines look for them.
    fn nested(&mut self, depth: u32, vt: Vt, inputs: Vt) -> Expression {
        const COMMON: [Op; 9] = [Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Srl, Op::Sra, Op::Select];
        if depth == 0 {
            let input = Expression::input(self.sampler.below(2) as usize, inputs);
            return input.resized(vt, self.sampler.below(2) == 0);
        }
        let operation = if self.sampler.below(3) == 0 { self.pick(&operations()) } else { (self.pick(&COMMON), 0) };
        let own = if self.sampler.below(3) == 0 { vt.with_bits(self.pick(&[1, 4, 8, 8, 16])) } else { vt };
        let operand = |position| match (position, self.sampler.below(4)) {
            (0, _) | (_, 0) => self.nested(depth - 1, own, inputs),
            _ if (Op::Shl..=Op::Sra).contains(&operation.0) => {
                Expression::Constant(self.sampler.below(own.bits()).into(), own)
            }
            _ => self.constant(own),
        };
        let operands = (0..3).map(operand).collect();
        let made = Expression::of(operation, own, operands).unwrap_or_else(|| self.nested(0, own, inputs));
        made.resized(vt, self.sampler.below(2) == 0)
    }
}

/// Runs `cases` for some sets of features, from none to most.
fn with_features(name: &str, sets: u32, cases: impl Fn(&mut Bench)) {
    let rounds = std::env::var("LEGALIZER_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (targets, counts) =
        ([(true, false), (false, false), (true, true), (false, true)].map(poor_cpu), Default::default());
    let judges = targets.each_ref().map(|target| Judge::new(target, CONFLICTS));
    for seed in 0..sets * rounds {
        let (mut sampler, order) = (Sampler(seed.into()), (seed + seed / 4) as usize % 4);
        let (target, judge) = (&targets[order], &judges[order]);
        let features = features(target, &mut sampler, [4, 2, 6, 0][seed as usize % 4]);
        cases(&mut Bench {
            target,
            legality: Legality::new(target, features),
            features,
            judge,
            sampler,
            counts: &counts,
        });
    }
    let [proved, tested] = counts.get();
    println!("{name}: {proved} proved, {tested} tested");
}

fn inputs(vt: Vt) -> Vec<Expression> {
    (0..3).map(|number| Expression::input(number, vt)).collect()
}

#[test]
fn every_operation_is_proved_at_small_widths() {
    with_features("small widths", 8, |bench| {
        for (operation, bits) in operations().into_iter().flat_map(|it| [(it, 1), (it, 5), (it, 8)]) {
            let vt = Vt::int(bits);
            bench.check(Expression::of(operation, vt, inputs(vt)), true);
            let mut operands = inputs(vt);
            operands[expressions::arity(operation.0) - 1] = bench.constant(vt);
            bench.check(Expression::of(operation, vt, operands), true);
        }
    });
}

#[test]
fn every_operation_is_right_in_a_word_and_in_several() {
    with_features("large widths", 4, |bench| {
        for operation in operations() {
            for vt in [Vt::I16, Vt::int(bench.pick(&[24, 32, 32, 48, 64]))] {
                let mut operands = inputs(vt);
                if bench.sampler.below(3) == 0 {
                    operands[expressions::arity(operation.0) - 1] = bench.constant(vt);
                }
                bench.check(Expression::of(operation, vt, operands), false);
            }
        }
    });
}

#[test]
fn every_operation_is_right_on_vectors() {
    with_features("vectors", 4, |bench| {
        for operation in operations() {
            let vt = Vt::int(bench.pick(&[4, 8, 8, 16])).with_lanes(bench.pick(&[2, 3, 4, 5]));
            bench.check(Expression::of(operation, vt, inputs(vt)), false);
            let order = (0..bench.pick(&[2, 4, 6])).map(|_| i64::from(bench.sampler.below(2 * vt.lanes() + 1)) - 1);
            let shuffle = Expression::Shuffle(order.collect(), inputs(vt)[..2].into());
            bench.check(Some(shuffle), true);
            let join = bench.pick(&[Op::Add, Op::And, Op::Or, Op::Xor, Op::SMin, Op::UMax]) as u32;
            bench.check(Some(Expression::Apply(Op::Reduce, vt.element(), join, inputs(vt)[..1].into())), false);
        }
    });
}

#[test]
fn combines_keep_the_meaning_of_nested_operations() {
    with_features("combines", 4, |bench| {
        for _ in 0..400 {
            let lanes = bench.pick(&[0, 0, 0, 4]);
            let [vt, inputs] = [bench.pick(&[8, 16]), bench.pick(&[4, 8])].map(|bits| Vt::int(bits).with_lanes(lanes));
            let depth = bench.pick(&[2, 2, 3]);
            let expression = bench.nested(depth, vt, inputs);
            bench.check(Some(expression), false);
        }
    });
}
