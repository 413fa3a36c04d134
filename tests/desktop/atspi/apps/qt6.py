"""A Qt 6 form. Each button appends its name to the file `fired`."""

from pathlib import Path

from PyQt6 import QtWidgets as Qt


def fire(name):
    with Path("fired").open("a") as log:
        print(name, file=log)


def button(name):
    widget = Qt.QPushButton(name)
    widget.clicked.connect(lambda: fire(name))
    return widget


def box(layout, *widgets):
    container = Qt.QWidget()
    container.setLayout(layout)
    for widget in widgets:
        layout.addWidget(widget)
    return container


application = Qt.QApplication(["form"])
name, label, secret, size = Qt.QLineEdit(), Qt.QLabel("Name"), Qt.QLineEdit(), Qt.QComboBox()
label.setBuddy(name)
secret.setEchoMode(Qt.QLineEdit.EchoMode.Password)
size.addItems(["Small", "Medium", "Large"])
size.setCurrentIndex(1)
items = Qt.QScrollArea()
items.setWidget(box(Qt.QVBoxLayout(), *(button(f"Item {number}") for number in range(30))))
stock = Qt.QTableWidget(5000, 2)
stock.setHorizontalHeaderLabels(["Part", "Count"])
for number in range(5000):
    stock.setItem(number, 0, Qt.QTableWidgetItem(f"Part {number}"))
    stock.setItem(number, 1, Qt.QTableWidgetItem(str(number * 3)))
tabs = Qt.QTabWidget()
tabs.addTab(Qt.QTextEdit(), "Notes")
tabs.addTab(button("Reset"), "More")
window = Qt.QMainWindow(windowTitle="Form")
window.menuBar().addMenu("File").addAction("Export").triggered.connect(lambda: fire("Export"))
window.setCentralWidget(
    box(
        Qt.QVBoxLayout(),
        box(Qt.QHBoxLayout(), label, name, secret),
        box(Qt.QHBoxLayout(), Qt.QCheckBox("Express"), size, button("Save"), button("Delete")),
        box(Qt.QHBoxLayout(), items, stock, tabs),
    )
)
window.resize(640, 330)
window.show()
application.exec()
