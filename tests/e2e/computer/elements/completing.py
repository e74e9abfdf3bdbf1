"""A Qt form that completes one field and reformats another. It prints both at each Enter."""

import os

os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"

from PyQt5 import QtWidgets as qt

app = qt.QApplication(["gallery"])
window = qt.QWidget(windowTitle="Gallery")
form = qt.QFormLayout(window)
town, code = qt.QLineEdit(accessibleName="Town"), qt.QLineEdit(accessibleName="Code")
completer = qt.QCompleter(["Newcastle", "Yorktown"])
completer.setCompletionMode(qt.QCompleter.InlineCompletion)
town.setCompleter(completer)
code.textEdited.connect(lambda text: code.setText(text.upper()))
for field in [town, code]:
    field.returnPressed.connect(lambda: print(town.text(), code.text(), sep="|", flush=True))
    form.addRow(field)
window.show()
app.exec()
