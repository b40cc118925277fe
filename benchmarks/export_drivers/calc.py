"""Types designs into an exported workbook in LibreOffice. Run by the Python that has `uno`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException

FIRST_INPUT = 3

path, request = Path(sys.argv[1]), json.load(sys.stdin)
link = f"pipe,name=coolfront{os.getpid()};urp;"
profile = f"-env:UserInstallation={(path.parents[1] / 'profile').as_uri()}"
with subprocess.Popen(["soffice", profile, "--headless", f"--accept={link}"], stdout=sys.stderr):
    here = uno.getComponentContext()
    resolver = here.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while True:
        try:
            there = resolver.resolve(f"uno:{link}StarOffice.ComponentContext")
            break
        except NoConnectException:
            time.sleep(0.2)
    desktop = there.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", there)
    book = desktop.loadComponentFromURL(path.as_uri(), "_blank", 0, ())
    book.enableAutomaticCalculation(False)
    sheet, found = book.Sheets.getByIndex(0), []
    for row in request["rows"]:
        inputs = sheet.getCellRangeByPosition(1, FIRST_INPUT, 1, FIRST_INPUT + len(row) - 1)
        inputs.setDataArray(tuple((value,) for value in row))
        book.calculate()
        top = FIRST_INPUT + len(row) + 2
        outputs = sheet.getCellRangeByPosition(1, top, 4, top + request["keys"] + 1).getDataArray()
        found.append([line[n] for n in (0, 2, 3) for line in outputs[:-2]] + [outputs[-1][0]])
    book.close(True)
    desktop.terminate()
json.dump(found, sys.stdout)
