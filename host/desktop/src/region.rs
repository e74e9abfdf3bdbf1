//! Arithmetic on rectangles.

use agent_core::backend::Rect;

/// `part`, measured from the corner of `whole`.
pub fn within(part: Rect, whole: Rect) -> Rect {
    Rect { x: part.x - whole.x, y: part.y - whole.y, ..part }
}

pub fn subtract(parts: Vec<Rect>, hole: Rect) -> Vec<Rect> {
    let around = |part: Rect| {
        let Some(hole) = hole.intersection(&part) else { return vec![part] };
        let (right, bottom) = (hole.right() as i32, hole.bottom() as i32);
        vec![
            Rect { height: hole.y.abs_diff(part.y), ..part },
            Rect { y: bottom, height: (part.bottom() - hole.bottom()) as u32, ..part },
            Rect { x: part.x, width: hole.x.abs_diff(part.x), ..hole },
            Rect { x: right, width: (part.right() - hole.right()) as u32, ..hole },
        ]
    };
    parts.into_iter().flat_map(around).filter(|part| part.width > 0 && part.height > 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use agent_core::backend::Point;

    #[test]
    fn subtracting_leaves_each_other_point_exactly_once() {
        let rect = |x, y, width, height| Rect { x, y, width, height };
        let whole = rect(-2, -2, 6, 6);
        for hole in [rect(0, 0, 2, 1), rect(-5, 1, 20, 20), rect(9, 9, 1, 1), whole] {
            let parts = subtract(vec![whole], hole);
            for point in (-4..6).flat_map(|x| (-4..6).map(move |y| Point { x, y })) {
                let expected = usize::from(whole.contains(point) && !hole.contains(point));
                assert_eq!(parts.iter().filter(|part| part.contains(point)).count(), expected);
            }
        }
    }
}
