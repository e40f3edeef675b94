//! Which answers a script could give without reading the program.

use itertools::Itertools;

use crate::phase::{Contract, PastLimit};
use crate::record::{Case, Test};

/// An answer is stock if it is nothing at all, or if it is shared by this part of the cases.
const COMMON_SHARE: f64 = 0.1;
const FEWEST_SHARING: usize = 3;

/// `bundled` has the bundled answer for each case.
pub fn mark(cases: &mut [Case], bundled: &[Result<Test, PastLimit>], contract: &Contract) {
    let keys = cases.iter().map(|case| contract.answer(&case.test()).key).collect_vec();
    let (counts, total) = (keys.iter().counts(), cases.len());
    let is_common = |count: usize| {
        count as f64 >= COMMON_SHARE * total as f64
            && count >= FEWEST_SHARING.min(total.div_ceil(2)).max(2)
    };
    // Silence comes first.
    let mut known = vec![None];
    for (case, key, own) in itertools::izip!(cases, &keys, bundled) {
        // Programs that differ only in their comments have one tree, and it takes reading them.
        let is_tree =
            || own.as_ref().is_ok_and(|own| own.valid && contract.same_answer(&case.test(), own));
        if key.is_none() || (is_common(counts[key]) && !is_tree()) {
            known.extend((!known.contains(key)).then_some(*key));
            case.stock = known.iter().position(|other| other == key);
        }
    }
}
