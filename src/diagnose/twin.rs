//! Varying a witness, one thing at a time, until it passes.
//!
//! Layout and spelling are tried before structure: taking out an `if` also takes out the space
//! after it, but not the other way round.

use std::cmp::Reverse;

use itertools::Itertools;

use super::lab::{Lab, Made, Tried};
use super::rewrite::{self, PLAIN_COMMENT};
use super::sizes::{self, LEAST_SIZE};
use super::witness::{Contrast, is_as_fair};
use crate::cminus::Stage;
use crate::cminus::fault::Problem;
use crate::cminus::grammar::Rule;
use crate::cminus::lexer::Lexer;
use crate::cminus::profile::{Measure, Profile, Refusal, Slot, Spelling, Trait};
use crate::cminus::semantics::Broken;
use crate::cminus::token::Kind;
use crate::generate::Program;
use crate::generate::shrink::{self, Change, changed};
use crate::record::{Errors, Flaw, Gap, Proof, Symptom, Trigger};
use crate::text::{self, Span};

/// `case` is what the witness was shrunk from.
pub fn find(
    lab: &mut Lab,
    witness: &Tried,
    draft: &Program,
    case: &Tried,
    symptom: &Symptom,
) -> Made<Option<Contrast>> {
    let mut search = Search { lab, witness, symptom };
    // Where an output shows what is wrong, the construct that it is wrong in is no news.
    let is_mute = !matches!(symptom, Symptom::Flaw(flaw) if *flaw != Flaw::Unknown);
    if let Some(found) = search.in_gaps(is_mute)? {
        return Ok(Some(found));
    }
    if !witness.is_valid() {
        return if is_mute { search.in_error(draft) } else { Ok(None) };
    }
    if let Some(found) = search.in_words(is_mute)? {
        return Ok(Some(found));
    }
    if let Some(found) = search.in_sizes()? {
        return Ok(Some(found));
    }
    if Errors::of(witness.specimen.profile()) == Some(Errors::Lexical) && is_mute {
        return search.in_error(draft);
    }
    if is_mute { search.in_structure(case) } else { Ok(None) }
}

struct Search<'a, 'l> {
    lab: &'a mut Lab<'l>,
    witness: &'a Tried,
    symptom: &'a Symptom,
}

impl Search<'_, '_> {
    fn passing(&mut self, text: &str) -> Made<Option<Tried>> {
        if text == self.witness.text() { Ok(None) } else { self.lab.passing(text, self.symptom) }
    }

    fn passing_after(&mut self, change: &Change) -> Made<Option<Tried>> {
        changed(self.witness.text(), change).map_or(Ok(None), |text| self.passing(&text))
    }

    /// The trigger with its twin, if the witness passes without it.
    fn test(&mut self, trigger: Trigger) -> Made<Option<Contrast>> {
        let Some((text, _)) = rewrite::without(&trigger, &self.witness.specimen) else {
            return Ok(None);
        };
        Ok(self.passing(&text)?.map(|twin| (trigger, twin)))
    }

    fn is_cleared(&mut self, suspect: Trait) -> bool {
        self.lab.cleared(self.symptom).traits.contains(&suspect)
    }

    /// What is odd about a name or a comment, as far as nothing that passes has it too.
    fn oddities(&mut self, text: &str) -> Vec<Spelling> {
        rewrite::spellings(text).filter(|&odd| !self.is_cleared(Trait::Spelling(odd))).collect()
    }

    fn in_gaps(&mut self, is_mute: bool) -> Made<Option<Contrast>> {
        let text = self.witness.text();
        let found: Vec<Span> = rewrite::comments_in(text).collect();
        if !found.is_empty()
            && let Some(bare) = self.test(Trigger::AnyComment)?
        {
            let plain: Change = found.iter().map(|&span| (span, PLAIN_COMMENT.into())).collect();
            let Some(twin) = self.passing_after(&plain)? else {
                let one_less =
                    if found.len() > 1 { self.test(Trigger::TwoComments)? } else { None };
                return Ok(one_less.or(Some(bare)));
            };
            let odd = found.iter().map(|span| span.of(text)).max_by_key(|comment| comment.len());
            let odd = odd.unwrap_or_default();
            return Ok(Some((Trigger::Comment(text::brief(odd, 60), self.oddities(odd)), twin)));
        }
        // A space inside an error makes another error.
        if !is_mute && !self.witness.is_valid() {
            return Ok(None);
        }
        let mut changes = shrink::odd_gaps(text);
        changes.retain(|(gap, _)| gap.of(text).trim().is_empty());
        // A parser may also choke on the layout that people use.
        let tight = rewrite::tightened(text);
        if is_mute && changes.is_empty() && self.passing_after(&tight)?.is_some() {
            if let Some(found) = self.test(Trigger::Gap(Gap::LineBreak))? {
                return Ok(Some(found));
            }
            changes = tight;
        }
        let all = (changes.len() > 1).then(|| changes.clone());
        for change in changes.into_iter().take(8).map(|one| vec![one]).chain(all) {
            if let Some(twin) = self.passing_after(&change)? {
                return Ok(Some((Trigger::Gap(gap_at(text, &change[0])), twin)));
            }
        }
        Ok(None)
    }

    fn in_words(&mut self, is_mute: bool) -> Made<Option<Contrast>> {
        let text = self.witness.text();
        let words = Lexer::new(text).filter(|token| matches!(token.kind, Kind::Id | Kind::Num));
        let words = words.map(|token| (token.kind, token.span.of(text))).unique();
        let odd = words.filter(|(_, word)| *word != "main" && (is_mute || word.len() > 1));
        for (kind, word) in odd.sorted_by_key(|(_, word)| Reverse(word.len())).take(4) {
            let found = if kind == Kind::Id { self.in_name(word)? } else { self.in_number(word)? };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn in_name(&mut self, name: &str) -> Made<Option<Contrast>> {
        let text = self.witness.text();
        let renamed =
            |other: &str| rewrite::respelled(text, |word| (word == name).then(|| other.into()));
        let alike: String =
            (rewrite::unused_name(text) + &"abcdefgh".repeat(name.len()))[..name.len()].into();
        // An undeclared name is an error in phase `check`, where passing it proves nothing.
        if let Some(twin) = self.passing(&renamed(&alike))?.filter(Tried::is_valid) {
            return Ok(Some((Trigger::Name(text::brief(name, 60), self.oddities(name)), twin)));
        }
        if !matches!(name, "input" | "output") {
            return Ok(None);
        }
        let others: &[&str] =
            if name == "input" { &["read", "readInt"] } else { &["println", "print", "write"] };
        for instead in others.iter().map(|other| Some((*other).into())).chain([None]) {
            if let Some(found) = self.test(Trigger::NotPredefined { name: name.into(), instead })? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn in_number(&mut self, number: &str) -> Made<Option<Contrast>> {
        self.test(Trigger::Number(text::brief(number, 60)))
    }

    /// Sizes that only this program's shape reaches, so that the plainest one did not fail.
    fn in_sizes(&mut self) -> Made<Option<Contrast>> {
        let (text, sizes) = (self.witness.text(), &self.witness.specimen.profile().sizes);
        let size_of = |tried: &Tried, measure| tried.specimen.profile().sizes.get(measure);
        for &measure in Measure::ALL.iter().filter(|&&measure| measure < Measure::Depth) {
            let failing = sizes.get(measure);
            let is_value = matches!(measure, Measure::NumberValue | Measure::ArraySize);
            let is_main = measure == Measure::NameLength && failing == 4;
            if failing < LEAST_SIZE.max(self.lab.cleared(self.symptom).sizes.get(measure) + 1)
                || is_value
                || is_main
            {
                continue;
            }
            let longest = sizes.span(measure).unwrap_or_default().of(text);
            let found = if measure == Measure::NameLength {
                let cut = |length| {
                    rewrite::respelled(text, |word| {
                        (word == longest).then(|| word[..length as usize].into())
                    })
                };
                // Only a threshold at the witness's own size goes with this witness.
                let found =
                    sizes::bisect(self.lab, self.symptom, measure, failing - 1, failing, &cut)?;
                found.map(|(_, contrast)| contrast)
            } else {
                self.test(Trigger::Size { measure, failing, passing: failing - 1 })?
            };
            if let Some((_, twin)) = found.filter(|(_, twin)| size_of(twin, measure) + 1 == failing)
            {
                return Ok(Some((Trigger::Size { measure, failing, passing: failing - 1 }, twin)));
            }
        }
        Ok(None)
    }

    fn in_error(&mut self, draft: &Program) -> Made<Option<Contrast>> {
        let mended = match self
            .witness
            .specimen
            .profile()
            .semantic_fault
            .as_ref()
            .map(|fault| fault.problem)
        {
            _ if draft.edit.is_some() && !draft.base.is_empty() => Some(draft.base.clone()),
            Some(Problem::Semantic(_)) | None => rewrite::without_error(&self.witness.specimen),
            Some(_) => None,
        };
        let Some(twin) = mended.map_or(Ok(None), |text| self.passing(&text))? else {
            return Ok(None);
        };
        let mut all_show = |bodies: &[&str]| -> Made<bool> {
            for body in bodies {
                if self
                    .lab
                    .failing(&format!("void main(void) {{\n    {body}"), self.symptom)?
                    .is_none()
                {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let (profile, class) =
            (self.witness.specimen.profile(), Errors::of(self.witness.specimen.profile()));
        if self.witness.specimen.stage != Stage::Lex
            && all_show(&["1\n}\n", "1 + ;\n}\n", "}\n}\n", ""])?
        {
            let errors = if all_show(&["1 @;\n}\n"])? { Errors::Any } else { Errors::Syntax };
            if errors == Errors::Any || class == Some(Errors::Syntax) {
                return Ok(Some((Trigger::Errors(errors), twin)));
            }
        }
        // Any stray character will do only if two others do.
        let any_stray = all_show(&["1 @;\n}\n", "1 $;\n}\n"])?;
        let refusals = profile.traits.keys().filter_map(|found| match *found {
            Trait::Refusal(Refusal::AnyStray) if !any_stray => None,
            Trait::Refusal(refusal) => Some(refusal),
            _ => None,
        });
        let open: Vec<Refusal> =
            refusals.filter(|&refusal| !self.is_cleared(Trait::Refusal(refusal))).collect();
        let blamed = open.into_iter().min_by_key(|&refusal| {
            (Reverse(self.lab.suspicion(self.symptom, Trait::Refusal(refusal))), refusal)
        });
        Ok(Some((blamed.map_or_else(|| self.text_against(&twin), Trigger::Error), twin)))
    }

    fn in_structure(&mut self, case: &Tried) -> Made<Option<Contrast>> {
        let (text, profile) = (self.witness.text(), self.witness.specimen.profile());
        let broken = match profile.semantic_fault.as_ref().map(|fault| fault.problem) {
            Some(Problem::Semantic(broken)) => Some(broken),
            _ => None,
        };
        // These are mended by adding to the program, so no construct goes with them.
        if let Some(broken @ (Broken::Undeclared | Broken::MainNotLast)) = broken
            && let Some(found) = self.test(Trigger::Semantics(broken))?
        {
            return Ok(Some(found));
        }
        // A swap that passes clears what the witness shares with it, and one that fails what it does not.
        let mut suspects: Vec<Trait> =
            profile.traits.keys().copied().filter(is_construct).collect();
        let mut neighbours = Vec::new();
        let swaps = rewrite::swaps(text).into_iter().filter_map(|swap| changed(text, &swap));
        for other in swaps.filter(|other| is_as_fair(&self.witness.specimen, other)).take(10) {
            match self.lab.run(&other)? {
                Some(tried) if tried.is_free_of(self.symptom) => neighbours.push(tried),
                // It may fail for a bug of its own, if the case has none of what is left.
                Some(tried) if tried.shows(self.symptom) => {
                    let is_left = |&suspect: &Trait| {
                        tried.specimen.profile().has(suspect)
                            && case.specimen.profile().has(suspect)
                    };
                    let left: Vec<Trait> = suspects.iter().copied().filter(is_left).collect();
                    if left.iter().any(|&suspect| !self.is_cleared(suspect)) {
                        suspects = left;
                    }
                }
                _ => {}
            }
        }
        // An `if` or a loop is not to blame if it passes as people mostly write it.
        if let Some(usual) = rewrite::with_usual_control(text) {
            neighbours.extend(self.passing(&usual)?);
        }
        suspects.retain(|&suspect| !self.is_cleared(suspect));
        suspects.sort_by_cached_key(|&suspect| {
            let is_stranger = !case.specimen.profile().has(suspect);
            (
                is_stranger,
                Reverse(self.lab.suspicion(self.symptom, suspect)),
                is_umbrella(suspect),
                suspect,
            )
        });
        for suspect in suspects.into_iter().take(6) {
            if let Some(found) = self.test(Trigger::Construct(suspect))? {
                return Ok(Some(found));
            }
        }
        // Each of its constructs has gone well elsewhere.
        let unbraced = [Slot::LoopBody, Slot::Then, Slot::Else].map(Trigger::Unbraced);
        for trigger in unbraced.into_iter().chain([Trigger::BareCondition]) {
            if let Some(found) = self.test(trigger)? {
                return Ok(Some(found));
            }
        }
        if let Some(broken) = broken
            && let Some(found) = self.test(Trigger::Semantics(broken))?
        {
            return Ok(Some(found));
        }
        let cuts = shrink::cuts(text).into_iter().rev().filter_map(|cut| changed(text, &cut));
        let nearest = cuts.filter(|other| is_as_fair(&self.witness.specimen, other));
        for other in nearest.take(6).chain(["int a;\n".into()]) {
            if neighbours.is_empty() {
                neighbours.extend(self.passing(&other)?);
            }
        }
        Ok(neighbours.into_iter().next().map(|twin| (self.text_against(&twin), twin)))
    }

    fn text_against(&self, twin: &Tried) -> Trigger {
        let kept: &Profile = twin.specimen.profile();
        let traits = self.witness.specimen.profile().traits.keys().copied();
        let lost = traits.filter(|found| is_construct(found) && !kept.has(*found)).max();
        difference(self.witness.text(), twin.text(), lost)
    }
}

/// A trigger is blamed as such only for as long as no program that has it goes well.
pub fn withdraw_disproved(lab: &mut Lab, proofs: &mut [Proof]) {
    for Proof { symptom, witness, trigger, twin, works_elsewhere, .. } in proofs {
        let cleared = &lab.cleared(symptom).traits;
        let is_cleared = |spelling| cleared.contains(&Trait::Spelling(spelling));
        match (&trigger, twin) {
            (Some(Trigger::Construct(blamed)), Some(twin)) if cleared.contains(blamed) => {
                *trigger = Some(difference(&witness.test.source, &twin.test.source, Some(*blamed)));
            }
            (Some(Trigger::AnyComment), _) => *works_elsewhere |= is_cleared(Spelling::Comment),
            (Some(Trigger::Gap(Gap::Tab)), _) => *works_elsewhere |= is_cleared(Spelling::Tab),
            (Some(Trigger::Gap(Gap::BlankLine | Gap::LineBreak)), _) => {
                *works_elsewhere |= is_cleared(Spelling::BlankLine);
            }
            _ => {}
        }
    }
}

/// The tokens in which a witness and its twin differ.
fn difference(witness: &str, twin: &str, lost: Option<Trait>) -> Trigger {
    // A swap may have declared the name that it brings in.
    let declaration = format!("int {};\n", rewrite::unused_name(witness));
    let bare = twin.strip_prefix(&declaration).filter(|rest| !rest.is_empty());
    let texts = [witness, bare.unwrap_or(twin)];
    let [left, right] = texts.map(|text| Lexer::new(text).map(|token| token.span).collect_vec());
    let is_same = |(left, right): &(&Span, &Span)| left.of(texts[0]) == right.of(texts[1]);
    let head = left.iter().zip(&right).take_while(is_same).count();
    let tail =
        left[head..].iter().rev().zip(right[head..].iter().rev()).take_while(is_same).count();
    let [failing, passing] = [(&left, texts[0]), (&right, texts[1])].map(|(spans, text)| {
        let own = &spans[head..spans.len() - tail];
        let whole =
            own.first().zip(own.last()).map(|(first, last)| Span { end: last.end, ..*first });
        text::brief(&whole.unwrap_or_default().of(text).split_whitespace().join(" "), 80)
    });
    Trigger::Text { failing, passing, lost }
}

/// Every statement is in a block, so that place adds nothing to its name.
fn is_construct(found: &Trait) -> bool {
    !matches!(found, Trait::Spelling(_) | Trait::Refusal(_) | Trait::Nested(Slot::InBlock, _))
}

/// Whether it stands for several constructs, of which one is likelier to be at fault than all.
fn is_umbrella(suspect: Trait) -> bool {
    use Rule::*;
    matches!(
        suspect,
        Trait::Rule(
            MoreDeclarations
                | GlobalVariable
                | MoreLocals
                | MoreStatements
                | IfStatement
                | ReturnStatement
                | Call
                | SomeParams
                | NoParams
                | Block
                | Evaluate
        )
    )
}

/// What is odd about a gap, given the one that works.
fn gap_at(text: &str, (span, cure): &(Span, String)) -> Gap {
    let before = Lexer::new(text).take_while(|token| token.span.end <= span.start).last();
    let after = Lexer::new(text).find(|token| token.span.start >= span.end);
    let [before, after] = [before, after].map(|token| token.map(|token| token.kind));
    match span.of(text) {
        "" => Gap::Nothing(before, after),
        gap if gap.contains('\t') => Gap::Tab,
        gap if gap.contains("\n\n") && cure.contains('\n') => Gap::BlankLine,
        gap if gap.contains('\n') && !cure.contains('\n') => Gap::Break(before, after),
        _ => Gap::Space(before, after),
    }
}
