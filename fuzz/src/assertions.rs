//! Any assertion that is accepted can be judged on any body. The input's lines are its source,
//! operator, property and expected value, and then the body.

use serde_json::json;

use crate::peer::{HERE, Manner, Peer};
use crate::{Run, Target, lines, on_text, texts};

pub const TARGET: Target = Target {
    name: "assertions",
    start,
    seeds: || {
        texts(&[
            "json\n>=\n$.a[?@.b > 1].b\n2.5\n{\"a\":[{\"b\":1},{\"b\":3e9}]}",
            "json\ncontains\n$..tags[0:2:1]\nok\n{\"a\":{\"tags\":[[\"ok\",null,true]]}}",
            "json\nexists\n$[?match(@.a, 'x+') && length(@.a) < 3]\n\n[{\"a\":\"xx\"}]",
            "body\nmatches\n\n(?i)^a{2,3}\\d+$\naa12",
            "header\nnot_contains\nServer\nnginx\n",
            "status\n!=\n\n500\n",
            "time\n<\n\n800\n",
        ])
    },
};

fn start() -> Run {
    let peer = Peer::new();
    on_text(move |text| {
        let [source, operator, property, expected, body] = lines(text);
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let assertion = json!({
            "source": source, "operator": operator,
            "property": given(property), "expected": given(expected),
        });
        let fields = json!({ "target": format!("http://{HERE}"), "assertions": [assertion] });
        let reply = format!("HTTP/1.1 200 OK\r\nServer: a\r\n\r\n{body}");
        peer.check(&fields, Manner::Answers, reply.as_bytes());
    })
}
