//! The glob of `find_files`.

use globset::{GlobBuilder, GlobMatcher};

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

pub(crate) struct Pattern {
    /// The leading directories that hold no wildcard, with their slashes.
    pub prefix: String,
    rest: String,
    matcher: GlobMatcher,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadGlob {
    #[error("it must end in a file's name, and have no `..` after a wildcard")]
    NamesNoFile,
    #[error("{0}")]
    Malformed(globset::ErrorKind),
    #[error("it is too complex")]
    TooComplex,
}

impl Pattern {
    pub fn new(glob: &str) -> Result<Self, BadGlob> {
        let plain = &glob[..glob.find(SPECIAL).unwrap_or(glob.len())];
        let (prefix, rest) = glob.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
        if rest.is_empty() || rest.split('/').any(|segment| segment == "..") {
            return Err(BadGlob::NamesNoFile);
        }
        let built = GlobBuilder::new(rest).literal_separator(true).backslash_escape(true).build();
        let built = built.map_err(|error| BadGlob::Malformed(error.kind().clone()))?;
        // Unlike a set, a lone matcher panics if it is too complex.
        globset::GlobSet::new([&built]).map_err(|_| BadGlob::TooComplex)?;
        Ok(Self { prefix: prefix.into(), rest: rest.into(), matcher: built.compile_matcher() })
    }

    /// `path` is relative to the prefix.
    pub fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }

    /// How many directories deep a match can lie.
    pub fn depth(&self) -> usize {
        if self.rest.contains("**") { usize::MAX } else { self.rest.matches('/').count() }
    }

    /// A glob of only `*`, `?` and whole `**` segments that matches at least as much.
    pub fn widened(&self) -> String {
        let segments = || self.rest.split('/');
        if segments().any(|segment| segment.matches('{').count() != segment.matches('}').count()) {
            return "**/*".into();
        }
        let mut wide: Vec<_> = segments()
            .map(|segment| match segment {
                "**" => segment,
                _ if segment.contains(['[', '{', '\\']) || segment.contains("**") => "*",
                _ => segment,
            })
            .collect();
        if wide.last() == Some(&"**") {
            wide.push("*");
        }
        wide.join("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_splits_into_a_directory_and_a_plainer_glob() {
        for (glob, prefix, wide) in [
            ("a.txt", "", "a.txt"),
            ("src/x/*.rs", "src/x/", "*.rs"),
            ("/src/**/*.{c,h}", "/src/", "**/*"),
            ("../src/**", "../src/", "**/*"),
            ("{a/b,c}/d", "", "**/*"),
        ] {
            let pattern = Pattern::new(glob).unwrap();
            assert_eq!((pattern.prefix.as_str(), pattern.widened().as_str()), (prefix, wide));
        }
        for bad in ["[a", "{a", "*/../a", "src/"] {
            assert!(Pattern::new(bad).is_err(), "{bad}");
        }
    }
}
