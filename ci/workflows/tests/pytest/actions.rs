//! Stand-ins for the actions that the generated workflows use, by what their own docs say.

use serde_json::{Value, json};

use crate::expression::expand;
use crate::github::Cache;
use crate::job::Job;

impl Job<'_> {
    /// Returns whether the step passed.
    pub fn use_action(&mut self, step: &Value) -> bool {
        let (action, _commit) = step["uses"].as_str().unwrap().split_once('@').unwrap();
        // Each script finds the step's inputs in variables of the same names.
        let script = match action {
            "actions/checkout" => {
                "git clone --quiet ../project . && git checkout --quiet \"$GITHUB_SHA\""
            }
            "actions/setup-python" => "python --version",
            "actions/upload-artifact" => {
                "mkdir ../artifacts/$name; [ ! -e $path ] || cp $path ../artifacts/$name"
            }
            "actions/download-artifact" => "mkdir -p $path; cp ../artifacts/$pattern/* $path",
            "actions/cache/restore" => return self.restore(step),
            "actions/cache/save" => return self.save(step),
            other => panic!("there is no stand-in for {other}"),
        };
        self.bash(script, &[&step["with"]])
    }

    fn input(&self, step: &Value, name: &str) -> Option<String> {
        Some(expand(step["with"].get(name)?, &self.context))
    }

    /// The newest cache wins whose key starts with the key, or else with the restore key.
    fn restore(&mut self, step: &Value) -> bool {
        let path = self.input(step, "path").unwrap();
        let prefixes = ["key", "restore-keys"].map(|name| self.input(step, name));
        let found = prefixes.iter().flatten().find_map(|prefix| {
            let mut newest_first = self.github.caches.iter().rev();
            newest_first.find(|cache| cache.path == path && cache.key.starts_with(prefix))
        });
        match found {
            None => true,
            Some(cache) => {
                let places = json!({"copy": cache.copy, "path": path});
                self.bash("mkdir -p $(dirname $path); cp -R $copy $path", &[&places])
            }
        }
    }

    fn save(&mut self, step: &Value) -> bool {
        let [key, path] = ["key", "path"].map(|name| self.input(step, name).unwrap());
        let copy = self.github.repository.outside(&format!("cache-{key}"));
        assert!(!copy.exists(), "a cache's key cannot be used twice");
        let is_saved = self.bash("cp -R $path $copy", &[&json!({"copy": copy, "path": path})]);
        self.github.caches.push(Cache { key, path, copy });
        is_saved
    }
}
