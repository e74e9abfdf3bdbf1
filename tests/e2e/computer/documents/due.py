"""A Qt date field that prints each date that it takes."""

from PyQt5.QtCore import QDate, Qt
from PyQt5.QtWidgets import QApplication, QDateEdit, QFormLayout, QWidget

app: QApplication = QApplication([])
window: QWidget = QWidget(windowTitle="Loan")
due: QDateEdit = QDateEdit(QDate(2027, 3, 4), displayFormat="dd.MM.yyyy")
due.dateChanged.connect(lambda date: print(date.toString(Qt.ISODate), flush=True))
QFormLayout(window).addRow("Due", due)
window.show()
app.exec()
