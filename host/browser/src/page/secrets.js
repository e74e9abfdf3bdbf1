// The person's secrets: entering one, and keeping it in its field.

/** With no `value` it only says whether the focused field would take one. */
function enterSecret({ origin, any_field, value }) {
  const field = focusedElement();
  const isAField = field?.matches("input:read-write, textarea:read-write") && document.hasFocus();
  if (self.origin !== origin || !isAField) return false;
  if (!any_field && !isPassword(field, getComputedStyle(field))) return false;
  if (value === undefined) return true;
  keepHidden(field);
  document.execCommand("insertText", false, value);
  // A field for a card's number puts blanks of its own between the digits.
  const ungrouped = (text) => text.replace(/[\s\-./]/g, "");
  const holdsIt = ungrouped(field.value).includes(ungrouped(value));
  if (!holdsIt) {
    field.select();
    document.execCommand("delete");
  }
  announced = { input: field, value: field.value };
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return holdsIt;
}

function guardPasswords(event) {
  if (!passwords.has(focusedElement())) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
