"""A Qt 6 window of low buttons, each of which prints its name when it is pressed."""

from functools import partial

from PyQt6.QtWidgets import QApplication, QPushButton, QWidget

app = QApplication(["rows"])
window = QWidget(windowTitle="Rows")
window.resize(300, 160)
for number in range(10):
    button = QPushButton(f"Row {number}", window)
    button.setGeometry(0, 16 * number, 300, 16)
    button.pressed.connect(partial(print, button.text(), flush=True))
window.show()
app.exec()
