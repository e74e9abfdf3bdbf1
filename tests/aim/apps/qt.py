"""The sweep's layouts in Qt. What is on top is what `childAt` says."""

import os

from stage import SIZE, Stage

# On Wayland, Debian 13's Qt 5 publishes no tree.
if "WAYLAND_DISPLAY" in os.environ:
    from PyQt6 import QtGui, sip
    from PyQt6 import QtWidgets as qt
    from PyQt6.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer, pyqtSignal
else:
    from PyQt5 import QtGui, sip
    from PyQt5 import QtWidgets as qt
    from PyQt5.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer, pyqtSignal

BUTTONS = {Qt.MouseButton.LeftButton: 1, Qt.MouseButton.RightButton: 3}
KINDS = {QEvent.Type.MouseButtonPress: "press", QEvent.Type.MouseButtonRelease: "release"}


class Listener(QObject):
    """Hears of the pointer in one window."""

    def __init__(self, stage, window):
        super().__init__(window)
        self.stage, self.window = stage, window
        window.windowHandle().installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() in KINDS:
            part = self.stage.hit(self.window, event.pos().x(), event.pos().y())
            button = BUTTONS.get(event.button(), 4)
            control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.stage.note(KINDS[event.type()], part, button, control)
        return False


class Mailbox(QObject):
    work = pyqtSignal(object)


class QtStage(Stage):
    def __init__(self):
        super().__init__()
        self.mailbox = Mailbox()
        queued = Qt.ConnectionType.QueuedConnection
        self.mailbox.work.connect(lambda work: QTimer.singleShot(0, work), queued)
        self.window = qt.QWidget(windowTitle="Aim")
        self.window.resize(*SIZE)
        self.status = qt.QLabel(self.window)
        self.status.setGeometry(8, 0, 400, 20)
        self.window.show()
        self.listener = Listener(self, self.window)
        self.when_drawn(lambda: self.answers.put({}))

    def soon(self, work):
        self.mailbox.work.emit(work)

    def when_drawn(self, work):
        qt.QApplication.sync()
        self.soon(work)

    def write(self, label, text):
        label.setText(text)

    def make(self, part, parent):
        kind, (_, y, _, height) = part["kind"], part["rect"]
        if kind == "item":
            row = qt.QTreeWidgetItem(parent, [part["name"]])
            row.setSizeHint(0, QSize(50, height))
            return row
        if kind == "tab":
            return parent.widget(parent.addTab(qt.QWidget(), part["name"]))
        widget = getattr(self, "make_" + kind)(part)
        widget.setEnabled(part["guard"] != "disabled")
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        if kind in ("entry", "area", "spin", "group", "pane", "list"):
            widget.setAccessibleName(part["name"])
        if kind == "dialog":
            widget.resize(*part["rect"][2:])
            widget.show()
            widget.listener = Listener(self, widget)
            return widget
        if isinstance(parent, qt.QScrollArea):
            parent = parent.widget()
            parent.setMinimumHeight(y + height)
        widget.setParent(parent or self.window)
        widget.setGeometry(*part["rect"])
        widget.show()
        return widget

    def make_button(self, part):
        return qt.QPushButton(part["name"], clicked=lambda: self.note("act", part["id"]))

    def make_check(self, part):
        return qt.QCheckBox(part["name"], toggled=self.react)

    def make_label(self, part):
        return qt.QLabel(part["name"])

    def make_entry(self, part):
        entry = qt.QLineEdit(part["text"], readOnly=part["guard"] == "readonly")
        entry.textChanged.connect(self.react)
        if part["guard"] == "locked":
            entry.setValidator(Unchanging(entry))
        return entry

    def make_area(self, part):
        return qt.QPlainTextEdit(part["text"], textChanged=self.react)

    def make_spin(self, _part):
        spin = qt.QSpinBox(maximum=1000)
        spin.setValue(500)
        spin.valueChanged.connect(self.react)
        return spin

    def make_group(self, _part):
        return qt.QGroupBox()

    def make_pane(self, _part):
        pane = qt.QScrollArea(widgetResizable=True)
        pane.setWidget(qt.QWidget())
        return pane

    def make_list(self, _part):
        rows = qt.QTreeWidget(rootIsDecorated=False, itemSelectionChanged=self.react)
        # Half a second after a click it would scroll by itself, in the middle of the next input.
        rows.setAutoScroll(False)
        rows.setHeaderLabels(["Name"])
        rows.itemDoubleClicked.connect(lambda row: self.note("open", self.key_of(row)))
        return rows

    def make_tabs(self, _part):
        return qt.QTabWidget(currentChanged=self.react)

    def make_cover(self, _part):
        return qt.QFrame(autoFillBackground=True, frameShape=qt.QFrame.Shape.Box)

    def make_glass(self, _part):
        glass = qt.QWidget()
        glass.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        return glass

    def make_dialog(self, part):
        return qt.QDialog(self.window, windowTitle=part["name"], modal=True)

    def destroy(self, _part, widget):
        widget.hide()
        sip.delete(widget)

    def update(self, part, widget):
        widget.setText(part["name"])
        widget.setGeometry(*part["rect"])

    def state(self, part, widget):
        kind, parent = part["kind"], self.widgets.get(part["parent"])
        if kind == "item":
            rect = placed(parent.viewport(), parent.visualItemRect(widget))
            return {"rect": rect, "value": widget.isSelected()}
        if kind == "tab":
            rect = placed(parent.tabBar(), parent.tabBar().tabRect(parent.indexOf(widget)))
            return {"rect": rect, "value": parent.currentWidget() is widget}
        shown = widget.viewport() if kind in ("pane", "list") else widget
        state = {"rect": placed(shown, shown.rect()), "focused": widget.hasFocus()}
        if kind == "entry":
            start = widget.selectionStart() if widget.hasSelectedText() else widget.cursorPosition()
            state.update(value=widget.text(), selection=[start, start + widget.selectionLength()])
        elif kind == "area":
            cursor = widget.textCursor()
            selection = [cursor.selectionStart(), cursor.selectionEnd()]
            state.update(value=widget.toPlainText(), selection=selection)
        elif kind == "spin":
            state.update(value=str(widget.value()))
        elif kind == "check":
            state.update(value=widget.isChecked())
        return state

    def hit(self, window, x, y):
        point = QPoint(int(x), int(y))
        top = widget = window.childAt(point)
        while widget is not None and self.key_of(widget) is None:
            widget = widget.parentWidget()
        if widget is None:
            return None
        inside = top.mapFrom(window, point)
        if isinstance(widget, qt.QTreeWidget) and top is widget.viewport():
            return self.key_of(widget.itemAt(inside) or widget)
        if isinstance(top, qt.QTabBar):
            return self.key_of(widget.widget(top.tabAt(inside)) or widget)
        # Past the end of its text, a check box takes no click.
        if isinstance(widget, qt.QCheckBox) and not widget.hitButton(inside):
            return self.parts[self.key_of(widget)]["parent"]
        return self.key_of(widget)


class Unchanging(QtGui.QValidator):
    def __init__(self, entry):
        super().__init__(entry)
        self.text = entry.text()

    def validate(self, text, position):
        state = self.State.Acceptable if text == self.text else self.State.Invalid
        return state, text, position


def placed(widget, rect):
    corner = widget.mapTo(widget.window(), rect.topLeft())
    return [corner.x(), corner.y(), rect.width(), rect.height()]


app = qt.QApplication(["aim"])
stage = QtStage()
app.exec()
