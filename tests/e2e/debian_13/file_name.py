"""A field like that of KDE's save dialog, with a name's stem selected. It prints each new text."""

from PyQt6.QtWidgets import QApplication, QComboBox, QVBoxLayout, QWidget

app = QApplication([])
window, field = QWidget(), QComboBox(editable=True)
QVBoxLayout(window).addWidget(field)
field.setEditText("old.conf")
field.lineEdit().setSelection(0, 3)
field.editTextChanged.connect(lambda text: print(text, flush=True))
window.show()
app.exec()
