// A crate of a Rust program: most of its code is the standard library's generics, made for its own types.
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token<const N: usize> {
    Number([u8; N]),
    Word(String),
    List(Vec<Token<N>>),
}

fn distinct<T: Clone + Debug + Ord + Hash>(mut items: Vec<T>) -> u64 {
    items.sort();
    let mut counts: HashMap<T, usize> = HashMap::new();
    for item in &items {
        *counts.entry(item.clone()).or_default() += 1;
    }
    let mut names: BTreeMap<T, Rc<str>> = counts.into_keys().map(|item| (item.clone(), format!("{item:?}").into())).collect();
    names.remove(&items[0]);
    let queue: VecDeque<_> = names.into_iter().filter(|(_, name)| !name.is_empty()).collect();
    queue.len() as u64 + 1
}

fn exercise<const N: usize>() -> u64 {
    let word = Token::<N>::Word("word".to_string());
    distinct(vec![Token::List(vec![word.clone()]), word.clone(), Token::Number([7; N]), word])
}

#[no_mangle]
pub extern "C" fn part00000_run() -> u64 {
    let runs: [fn() -> u64; 7] = [exercise::<1>, exercise::<2>, exercise::<3>, exercise::<4>, exercise::<5>, exercise::<6>, exercise::<7>];
    runs.iter().map(|run| 2 * run()).sum()
}
