//! A page searches its text as it is, so what it finds could spell a secret out.

use crate::backend::Tree;

/// Of a masked tree, keeps only what still has all the words, with its row and its ancestors.
pub fn keep_what_has(tree: &mut Tree, sought: &str) {
    let nodes = &tree.nodes;
    let sought = sought.trim().trim_end_matches(['.', '…', ':']).to_lowercase();
    let (mut units, mut texts) = (Vec::<usize>::new(), vec![String::new(); nodes.len()]);
    for (at, node) in nodes.iter().enumerate() {
        let row =
            node.parent.map(|parent| units[parent as usize]).filter(|it| nodes[*it].role == "row");
        units.push(row.unwrap_or(at));
        for text in
            [&node.role, &node.name].into_iter().chain(&node.value).chain(&node.hints.aliases)
        {
            texts[units[at]].extend([&text.to_lowercase(), " "]);
        }
    }
    let has_all = Vec::from_iter(
        texts.iter().map(|text| sought.split_whitespace().all(|it| text.contains(it))),
    );
    let mut is_kept = Vec::from_iter(units.iter().map(|unit| has_all[*unit]));
    for (at, node) in nodes.iter().enumerate().rev() {
        is_kept[node.parent.map_or(at, |parent| parent as usize)] |=
            is_kept[at] || node.parent.is_none();
    }
    let mut places = Vec::new();
    for (mut node, is_kept) in std::mem::take(&mut tree.nodes).into_iter().zip(is_kept) {
        places.push(tree.nodes.len() as u32);
        node.parent = node.parent.map(|parent| places[parent as usize]);
        tree.nodes.extend(is_kept.then_some(node));
    }
}
