//! Joins a page's script with all that it imports, so that the page makes one request for it instead of fifty.
//!
//! The files stay ordinary modules. This reads only the forms that they use, as the formatter lays them out: named
//! imports, re-exports and exported declarations, each at the start of a line. It refuses any other.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

/// `read` gives the text of a file by its path.
pub fn link(entry: &str, read: &dyn Fn(&str) -> Option<String>) -> Result<String> {
    let mut linker = Linker { read, finished: HashMap::new(), script: "const modules = {};\n".into() };
    linker.add(entry)?;
    Ok(linker.script)
}

struct Linker<'a> {
    read: &'a dyn Fn(&str) -> Option<String>,
    /// False while a module's own imports are being added.
    finished: HashMap<String, bool>,
    script: String,
}

impl Linker<'_> {
    /// Each module runs once, after its imports, in a function that returns its exports.
    fn add(&mut self, path: &str) -> Result<()> {
        if let Some(finished) = self.finished.get(path) {
            ensure!(finished, "{path} imports itself, by way of other modules");
            return Ok(());
        }
        self.finished.insert(path.into(), false);
        let source = (self.read)(path).with_context(|| format!("there is no {path}"))?;
        let (body, exports) = self.rewrite(path, &source).with_context(|| format!("in {path}"))?;
        self.script += &format!("\nmodules[{path:?}] = await (async () => {{\n{body}return {{ {exports} }};\n}})();\n");
        self.finished.insert(path.into(), true);
        Ok(())
    }

    /// A module's body without `import` and `export`, and the names that it exports.
    fn rewrite(&mut self, path: &str, source: &str) -> Result<(String, String)> {
        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            if line.starts_with("import ") || line.starts_with("export {") {
                let mut statement = line.to_string();
                while !statement.ends_with(';') {
                    statement += lines.next().context("an import has no end")?;
                }
                let (names, from) = named_import(&statement).with_context(|| format!("cannot link `{statement}`"))?;
                let imported = resolve(path, from);
                self.add(&imported)?;
                body += &format!("const {{ {names} }} = modules[{imported:?}];");
                exports.extend(line.starts_with("export").then(|| names.to_string()));
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_names(declaration)?.to_string());
                body += declaration;
            } else {
                body += line;
            }
            body.push('\n');
        }
        Ok((body, exports.join(", ")))
    }
}

/// `a, b` and `./c.js`, of `import { a, b } from "./c.js";`.
fn named_import(statement: &str) -> Option<(&str, &str)> {
    let (names, from) = statement.split_once(' ')?.1.strip_prefix('{')?.split_once("} from \"")?;
    (!names.contains(" as ")).then_some((names.trim().trim_end_matches(','), from.strip_suffix("\";")?))
}

/// `let` is refused, because an importer would keep its first value.
fn declared_names(declaration: &str) -> Result<&str> {
    let keywords = ["const ", "class ", "function ", "async function "];
    let Some(rest) = keywords.iter().find_map(|keyword| declaration.strip_prefix(keyword)) else {
        bail!("cannot link `export {declaration}`");
    };
    let (names, ends) = rest.strip_prefix('[').map_or((rest, "( "), |list| (list, "]"));
    Ok(names.split(|c| ends.contains(c)).next().unwrap_or_default())
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|part| *part != ".") {
        if part == ".." {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::link;

    fn link_files(files: &[(&str, &str)]) -> Result<String, String> {
        let read = |path: &str| files.iter().find(|file| file.0 == path).map(|file| file.1.to_string());
        link(files[0].0, &read).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn each_module_comes_once_after_its_imports() {
        let script = link_files(&[
            ("pages/a.js", "import {\n  B,\n  f,\n} from \"../ui/b.js\";\nimport { C } from \"../ui/c.js\";\nf(B, C);"),
            ("ui/b.js", "export { f } from \"./c.js\";\r\nexport class B {}\r\n"),
            ("ui/c.js", "export const [C, D] = [1, 2];\nexport async function f() {}"),
        ]);
        let expected = r#"const modules = {};

modules["ui/c.js"] = await (async () => {
const [C, D] = [1, 2];
async function f() {}
return { C, D, f };
})();

modules["ui/b.js"] = await (async () => {
const { f } = modules["ui/c.js"];
class B {}
return { f, B };
})();

modules["pages/a.js"] = await (async () => {
const { B,  f } = modules["ui/b.js"];
const { C } = modules["ui/c.js"];
f(B, C);
return {  };
})();
"#;
        assert_eq!(script.unwrap(), expected);
    }

    #[test]
    fn what_would_change_its_meaning_is_refused() {
        for (source, complaint) in [
            ("import b from \"./b.js\";", "cannot link"),
            ("import { b as c } from \"./b.js\";", "cannot link"),
            ("export let count = 0;", "cannot link"),
            ("export default 1;", "cannot link"),
            ("import { a } from \"./a.js\";", "imports itself"),
            ("import { b } from \"./b.js\";", "in a.js: there is no b.js"),
        ] {
            let error = link_files(&[("a.js", source)]).unwrap_err();
            assert!(error.contains(complaint), "{source}: {error}");
        }
    }
}
