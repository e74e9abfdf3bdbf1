"""Carries out one action of /v1/browser/actions with PyAutoGUI, as the real server does."""

import json
import sys
from typing import Any

# It would end the program for want of Tk.
sys.modules["mouseinfo"] = None

import pyautogui


def act(action: dict[str, Any]) -> None:
    button = action.get("button", "left")
    match action["action_type"]:
        case "MOVE_TO":
            pyautogui.moveTo(action["x"], action["y"])
        case "CLICK":
            clicks = action.get("num_clicks", 1)
            pyautogui.click(action.get("x"), action.get("y"), clicks=clicks, button=button)
        case "MOUSE_DOWN":
            pyautogui.mouseDown(button=button)
        case "MOUSE_UP":
            pyautogui.mouseUp(button=button)
        case "SCROLL":
            pyautogui.scroll(action.get("dy", 0))
            pyautogui.hscroll(action.get("dx", 0))
        case "TYPING" if action.get("use_clipboard", True):
            pyautogui.hotkey("ctrl", "v")
        case "TYPING":
            pyautogui.write(action["text"])
        case "PRESS":
            pyautogui.press(action["key"])
        case "KEY_DOWN":
            pyautogui.keyDown(action["key"])
        case "KEY_UP":
            pyautogui.keyUp(action["key"])
        case "HOTKEY":
            pyautogui.hotkey(*action["keys"])
        case other:
            sys.exit(f"the stand-in has no {other}")


pyautogui.FAILSAFE = False
pyautogui.PAUSE = 0
act(json.loads(sys.argv[1]))
