"""Firefox and WebKit, driven through WebDriver, since Playwright needs its own builds of them."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

# Selenium's manager would download drivers and report its use. Explicit paths already keep it from running.
os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")

FIREFOX_AT_HOME = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.unified": False,
    "toolkit.telemetry.server": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.blockedURIs.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
"""No look-up of a name, and none of the services that Firefox calls by itself."""
LISTENER = """
window.troubles = [];
window.provoke = () => setTimeout(() => { throw new Error("provoked"); });
addEventListener("error", (event) => troubles.push(event.message ?? `No ${event.target.outerHTML}`), true);
addEventListener("unhandledrejection", (event) => troubles.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => troubles.push(`Blocked ${event.blockedURI}`));
new MutationObserver(() => {
  for (const { textContent } of document.querySelectorAll("[role=alert]:not(:empty)")) troubles.push(textContent);
}).observe(document, { childList: true, subtree: true });
"""
"""WebKit tells its driver of no error, so the pages keep a list. Those that they catch are shown as alerts."""


def listening(assets):
    """Adds the listener to a copy of the assets, in the script that every page runs before its own."""
    with (assets / "dom.js").open("a") as script:
        script.write(LISTENER)
    return assets


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")


def environment(home, **more):
    """Nothing of the user's: no profile, proxy or desktop session."""
    no_bus = dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), "disabled:")
    return {"PATH": os.environ["PATH"], "HOME": str(home), "NO_AT_BRIDGE": "1", **no_bus, **more}


@contextmanager
def firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in FIREFOX_AT_HOME.items():
        options.set_preference(name, value)
    # With this variable, Firefox obeys `services.settings.server`, and dies rather than connect to another host.
    env = environment(home, MOZ_DISABLE_NONLOCAL_CONNECTIONS="1")
    service = webdriver.FirefoxService(program("geckodriver"), env=env)
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit(home):
    """WebKit's own small browser calls no service. It has no headless mode, so it is given a screen in memory."""
    options, path = webdriver.WebKitGTKOptions(), program("WebKitWebDriver")
    options.add_argument("--automation")
    xvfb = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = environment(home, DISPLAY=f":{screen.stdout.readline().strip()}", WEBKIT_DISABLE_COMPOSITING_MODE="1")
            service = webdriver.WebKitGTKService(path, env=env)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            screen.terminate()


class Tab:
    """Finds things as a person would, by their words, and waits for them."""

    def __init__(self, driver):
        self.driver = driver

    def until(self, holds, what):
        """Fails at once if the page has had a script error."""

        def checked(_):
            found, troubles = holds(), self.driver.execute_script("return troubles")
            assert not troubles, troubles
            return found

        wait = WebDriverWait(self.driver, 120, 0.05, [StaleElementReferenceException])
        return wait.until(checked, f"Waited in vain for {what}.")

    def all(self, xpath):
        return [each for each in self.driver.find_elements(By.XPATH, xpath) if each.is_displayed()]

    def one(self, xpath):
        return self.until(lambda: self.all(xpath), xpath)[0]

    def text(self):
        return self.driver.execute_script("return document.body.innerText")

    def shows(self, words):
        self.until(lambda: words in self.text(), f"'{words}'")

    def press(self, name):
        self.one(f"(//a | //button)[normalize-space() = '{name}' or @aria-label = '{name}']").click()

    def field(self, label):
        named = f"@aria-label = '{label}' or ancestor::label[starts-with(normalize-space(), '{label}')]"
        return self.one(f"(//input | //select | //textarea)[{named}]")

    def choose(self, label, value):
        Select(self.field(label)).select_by_value(value)
