"""A Qt window with the things that its bridge describes oddly. It prints what happens to them."""

import os

os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"

from PyQt5 import QtGui
from PyQt5 import QtWidgets as qt


def say(*words):
    print(*words, flush=True)


app = qt.QApplication(["gallery"])
window = qt.QWidget(windowTitle="Gallery")
form = qt.QFormLayout(window)
serial = qt.QLineEdit("A-1", readOnly=True, accessibleName="Serial")
serial.textChanged.connect(lambda text: say("serial", text))
note = qt.QLineEdit("\U0001f600 one two", accessibleName="Note")
note.selectionChanged.connect(lambda: say("selection", note.selectedText()))
count = qt.QLineEdit(accessibleName="Count")
count.setValidator(QtGui.QIntValidator())
count.textEdited.connect(lambda text: say("count", text))
colour = qt.QComboBox()
colour.addItems(["Red", "Green"])
colour.currentTextChanged.connect(lambda text: say("colour", text))
fruit = qt.QListWidget()
fruit.addItems(["Apple", "Pear"])
fruit.setCurrentRow(0)
fruit.itemClicked.connect(lambda item: say("clicked", item.text(), item.isSelected()))
for widget in [serial, note, count, fruit]:
    form.addRow(widget)
form.addRow("Colour", colour)
window.show()
app.exec()
