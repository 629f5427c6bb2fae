//! The model-labelled file pairs in `testdata`.

use gw_prose::{Reason, Rules, Verdict};

#[test]
fn every_pair_gets_its_answer_and_reason() {
    for pair in gw_testkit::json_lines("testdata/prose-scan/pairs.jsonl") {
        let latin1 = pair["file_encoding"] == "latin-1";
        let encode = |text: &str| {
            if latin1 {
                text.chars().map(|c| c as u8).collect()
            } else {
                Vec::from(text)
            }
        };
        let [base, head] = ["base", "head"].map(|side| pair[side].as_str().map(encode));
        let verdict = gw_prose::classify(base.as_deref(), head.as_deref(), &Rules::default());
        let (id, reason) = (&pair["id"], verdict.reason());

        if pair["refusal_ok"] != true {
            assert_eq!(pair["prose_only"], verdict.is_prose(), "{id}: {verdict:?}");
            // A pair with a subtler label may also differ in its tokens, and that is found first.
            let labelled = pair["reason"] == reason.to_string();
            assert!(
                labelled || (reason == Reason::CodeDiff && pair["contract"] != true),
                "{id}: {verdict:?}"
            );
        }
        if let Verdict::Prose { notes, .. } = verdict {
            assert_eq!(
                pair["doc_consumer"] == true,
                !notes.is_empty(),
                "{id}: {notes:?}"
            );
        }
    }
}
