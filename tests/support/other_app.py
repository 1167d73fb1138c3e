"""Stands where a DAW would: a window that offers the file named on the command line, and takes files dropped on it.

It prints `arrived` when a drag is over it, and the path of each file that is dropped.
"""

import sys

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication, QLabel


class OtherApp(QLabel):
    def mousePressEvent(self, event):
        pass

    def mouseMoveEvent(self, event):
        drag, data = QDrag(self), QMimeData()
        data.setUrls([QUrl.fromLocalFile(sys.argv[1])])
        drag.setMimeData(data)
        drag.actionChanged.connect(lambda action: print("accepted" if action.value else "refused", flush=True))
        drag.exec(Qt.DropAction.CopyAction)

    def dragEnterEvent(self, event):
        if event.source() is None:
            event.acceptProposedAction()
            print("arrived", flush=True)

    def dropEvent(self, event):
        event.acceptProposedAction()
        print(event.mimeData().urls()[0].toLocalFile(), flush=True)


if __name__ == "__main__":
    app = QApplication([])
    window = OtherApp("Another app", windowTitle="Another app", acceptDrops=True)
    window.setGeometry(1450, 100, 300, 300)
    window.show()
    app.exec()
