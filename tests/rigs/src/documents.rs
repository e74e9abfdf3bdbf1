//! Writing small documents, and reading what an app saved. Office files are flat OpenDocument.

use roxmltree::{Document, Node};

const OPEN_DOCUMENT: &str = "urn:oasis:names:tc:opendocument:xmlns";

pub fn texts(owned: &[String]) -> Vec<&str> {
    owned.iter().map(String::as_str).collect()
}

/// Each row has its cells joined by `|`.
pub fn spreadsheet(rows: &[&str]) -> String {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!(
            "<table:table-cell office:value-type='float' office:value='{text}'>\
             <text:p>{text}</text:p></table:table-cell>"
        ),
        Err(_) => format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>"),
    };
    let row = |row: &&str| {
        format!(
            "<table:table-row>{}</table:table-row>",
            String::from_iter(row.split('|').map(cell))
        )
    };
    let rows = String::from_iter(rows.iter().map(row));
    office("spreadsheet", &format!("<table:table table:name='Sheet1'>{rows}</table:table>"))
}

/// A paragraph that starts with `# ` is a heading, and one with a `|` a table of one row.
pub fn letter(paragraphs: &[&str]) -> String {
    let cell = |text: &str| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let block = |text: &&str| match (text.strip_prefix("# "), text.split('|').count()) {
        (Some(heading), _) => format!("<text:h text:outline-level='1'>{heading}</text:h>"),
        (None, 1) => format!("<text:p>{text}</text:p>"),
        (None, columns) => format!(
            "<table:table><table:table-column table:number-columns-repeated='{columns}'/>\
             <table:table-row>{}</table:table-row></table:table>",
            String::from_iter(text.split('|').map(cell))
        ),
    };
    office("text", &String::from_iter(paragraphs.iter().map(block)))
}

pub fn presentation(titles: &[&str]) -> String {
    let slide = |title: &&str| {
        format!(
            "<draw:page><draw:frame presentation:class='title' svg:x='2cm' svg:y='2cm' \
             svg:width='20cm' svg:height='3cm'><draw:text-box><text:p>{title}</text:p>\
             </draw:text-box></draw:frame></draw:page>"
        )
    };
    office("presentation", &String::from_iter(titles.iter().map(slide)))
}

fn office(kind: &str, body: &str) -> String {
    let spaces = ["office", "table", "text", "presentation"].map(|name| (name, name));
    let spaces = spaces.into_iter().chain([("draw", "drawing"), ("svg", "svg-compatible")]);
    let spaces =
        spaces.map(|(prefix, name)| format!(" xmlns:{prefix}='{OPEN_DOCUMENT}:{name}:1.0'"));
    // LibreOffice finds the type by its text, in double quotes.
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<office:document{} office:version=\"1.3\" \
         office:mimetype=\"application/vnd.oasis.opendocument.{kind}\">\
         <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>",
        String::from_iter(spaces)
    )
}

/// Each sheet's rows as [`spreadsheet`] takes them, without the empty cells and rows at their ends.
pub fn sheets(xml: &str) -> Result<Vec<Vec<String>>, String> {
    let cell = |cell: Node| Vec::from_iter(outside_charts(cell, "p").map(text)).join("\n");
    let row = |row: Node| {
        let cells = outside_charts(row, "table-cell").map(|it| (it, cell(it)));
        spelled_out(cells, "number-columns-repeated").join("|")
    };
    let sheet = |sheet| {
        let rows = outside_charts(sheet, "table-row").map(|it| (it, row(it)));
        spelled_out(rows, "number-rows-repeated")
    };
    Ok(outside_charts(body(&parse(xml)?)?, "table").map(sheet).collect())
}

/// Row by row, as OpenDocument writes them: `of:=[.A1]*2`.
pub fn formulas(xml: &str) -> Result<Vec<String>, String> {
    let formula = |cell| attribute(cell, "formula").map(String::from);
    Ok(within(body(&parse(xml)?)?, "table-cell").filter_map(formula).collect())
}

/// Each chart's class, and then the cells of its categories and of each series.
pub fn charts(xml: &str) -> Result<Vec<Vec<String>>, String> {
    let chart = |chart| {
        let categories = within(chart, "categories").map(|it| attribute(it, "cell-range-address"));
        let series = within(chart, "series").map(|it| attribute(it, "values-cell-range-address"));
        let facts = [attribute(chart, "class")].into_iter().chain(categories).chain(series);
        facts.map(|fact| fact.unwrap_or_default().into()).collect()
    };
    let areas = |body| within(body, "plot-area").filter_map(|area| area.parent());
    Ok(areas(body(&parse(xml)?)?).map(chart).collect())
}

/// A text's paragraphs, headings and rows as [`letter`] takes them, with a `#` for each level.
pub fn blocks(xml: &str) -> Result<Vec<String>, String> {
    let row = |row: Node| Vec::from_iter(within(row, "table-cell").map(|it| lines(it).join("\n")));
    let block = |block: Node| match block.tag_name().name() {
        "h" => vec![format!("{} {}", "#".repeat(count(block, "outline-level")), text(block))],
        "table" => within(block, "table-row").map(|it| row(it).join("|")).collect(),
        _ => lines(block),
    };
    let document = parse(xml)?;
    let blocks = within(body(&document)?, "text").flat_map(|text| text.children());
    Ok(blocks.flat_map(block).collect())
}

/// The passages that were made bold directly, and not by a named style.
pub fn bold_passages(xml: &str) -> Result<Vec<String>, String> {
    let document = parse(xml)?;
    let direct = within(document.root(), "automatic-styles");
    let properties = direct.flat_map(|styles| within(styles, "text-properties"));
    let bold = properties.filter(|it| attribute(*it, "font-weight") == Some("bold"));
    let names = Vec::from_iter(bold.filter_map(|it| attribute(it.parent()?, "name")));
    let is_bold = |it: &Node| attribute(*it, "style-name").is_some_and(|it| names.contains(&it));
    Ok(body(&document)?.descendants().filter(is_bold).map(text).collect())
}

pub fn paragraphs(xml: &str) -> Result<Vec<String>, String> {
    Ok(lines(body(&parse(xml)?)?))
}

/// Each slide's text.
pub fn slides(xml: &str) -> Result<Vec<String>, String> {
    Ok(within(body(&parse(xml)?)?, "page").map(|slide| lines(slide).join("\n")).collect())
}

fn parse(xml: &str) -> Result<Document<'_>, String> {
    Document::parse(xml).map_err(|error| error.to_string())
}

fn body<'a>(document: &'a Document) -> Result<Node<'a, 'a>, String> {
    document
        .root_element()
        .children()
        .find(|it| it.tag_name().name() == "body")
        .ok_or("the document has no body".into())
}

fn within<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |it| is(*it, tag))
}

/// A chart keeps a table of its own.
fn outside_charts<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    within(node, tag).filter(|it| !it.ancestors().any(|above| is(above, "object")))
}

fn is(node: Node, tag: &str) -> bool {
    node.tag_name().name() == tag
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name).map(|it| it.value())
}

fn lines(node: Node) -> Vec<String> {
    node.descendants().filter(|it| is(*it, "p") || is(*it, "h")).map(text).collect()
}

fn text(node: Node) -> String {
    let piece = |part: Node| match part.tag_name().name() {
        "s" => " ".repeat(count(part, "c")),
        "tab" => "\t".into(),
        "line-break" => "\n".into(),
        _ => part.text().filter(|_| part.is_text()).unwrap_or_default().into(),
    };
    node.descendants().map(piece).collect()
}

fn spelled_out<'a>(
    runs: impl Iterator<Item = (Node<'a, 'a>, String)>,
    repeats: &str,
) -> Vec<String> {
    let mut runs = Vec::from_iter(runs);
    while runs.pop_if(|(_, text)| text.is_empty()).is_some() {}
    runs.into_iter().flat_map(|(node, text)| vec![text; count(node, repeats)]).collect()
}

fn count(node: Node, name: &str) -> usize {
    attribute(node, name).and_then(|it| it.parse().ok()).unwrap_or(1)
}

/// A PDF with one page in each colour.
pub fn pdf(colours: &[[u8; 3]]) -> String {
    let paint = |colour: &[u8; 3]| {
        let [red, green, blue] = colour.map(|part| f32::from(part) / 255.0);
        format!("{red} {green} {blue} rg 0 0 595 842 re f")
    };
    painted(&Vec::from_iter(colours.iter().map(paint)))
}

/// A PDF with one page for each text, which has only ASCII and no brackets.
pub fn report(pages: &[String]) -> String {
    let paint = |page: &String| {
        let lines = String::from_iter(page.lines().map(|line| format!("({line}) ' ")));
        format!("BT /F1 12 Tf 14 TL 50 780 Td {lines}ET")
    };
    painted(&Vec::from_iter(pages.iter().map(paint)))
}

fn painted(paints: &[String]) -> String {
    const FONT: &str = "/Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>";
    let pages = String::from_iter((0..paints.len()).map(|at| format!("{} 0 R ", 3 + 2 * at)));
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{pages}] /Count {} /Resources << {FONT} >> >>",
            paints.len()
        ),
    ];
    for paint in paints {
        let next = objects.len() + 2;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {next} 0 R >>"
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{paint}\nendstream", paint.len()));
    }
    let (mut file, mut places) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n0000000000 65535 f \n{places}\
         trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n"
    )
}
