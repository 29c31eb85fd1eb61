//! Imports follow the layers of `docs/architecture.md`.

use crate::{files, read, root};

/// The modules of each layer: `lib.rs` has a paragraph for each.
fn layers() -> Vec<Vec<String>> {
    let modules = |paragraph: &str| {
        paragraph.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';').map(Into::into)).collect()
    };
    read("src/lib.rs").split("\n\n").map(modules).filter(|layer: &Vec<String>| !layer.is_empty()).collect()
}

#[test]
fn a_module_imports_only_from_its_own_layer_and_those_above() {
    let layers = layers();
    assert!(layers.len() > 10);
    for (depth, module) in
        layers.iter().enumerate().flat_map(|(depth, layer)| layer.iter().map(move |module| (depth, module)))
    {
        for file in files(format!("src/{module}"), "rs") {
            let text = read(&file);
            let lower = layers[depth + 1..].iter().flatten().find(|lower| text.contains(&format!("crate::{lower}::")));
            assert_eq!(lower, None, "{}", file.display());
        }
    }
}

#[test]
fn lua_and_unsafe_code_stay_in_script() {
    for file in files("src", "rs").iter().filter(|file| !file.starts_with(root().join("src/script"))) {
        assert!(!read(file).contains("mlua") && !read(file).contains("unsafe_code"), "{}", file.display());
    }
}
