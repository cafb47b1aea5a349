"""What a path says of a module, in the folders that the Designer and EDT write."""

from functools import lru_cache
from typing import NamedTuple

from opora.layers.syntax.language import dotted_path

# A kind of metadata object, by its folder, which is also its name in English code.
RUSSIAN_KINDS = {
    "AccountingRegisters": "РегистрыБухгалтерии",
    "AccumulationRegisters": "РегистрыНакопления",
    "BusinessProcesses": "БизнесПроцессы",
    "CalculationRegisters": "РегистрыРасчета",
    "Catalogs": "Справочники",
    "ChartsOfAccounts": "ПланыСчетов",
    "ChartsOfCalculationTypes": "ПланыВидовРасчета",
    "ChartsOfCharacteristicTypes": "ПланыВидовХарактеристик",
    "CommonCommands": "ОбщиеКоманды",
    "CommonForms": "ОбщиеФормы",
    "CommonModules": "ОбщиеМодули",
    "Constants": "Константы",
    "DataProcessors": "Обработки",
    "DocumentJournals": "ЖурналыДокументов",
    "Documents": "Документы",
    "Enums": "Перечисления",
    "ExchangePlans": "ПланыОбмена",
    "ExternalDataProcessors": "ВнешниеОбработки",
    "ExternalReports": "ВнешниеОтчеты",
    "FilterCriteria": "КритерииОтбора",
    "HTTPServices": "HTTPСервисы",
    "InformationRegisters": "РегистрыСведений",
    "Reports": "Отчеты",
    "SettingsStorages": "ХранилищаНастроек",
    "Tasks": "Задачи",
    "WebServices": "WebСервисы",
}
KINDS = {name.lower(): kind for kind, russian in RUSSIAN_KINDS.items() for name in (kind, russian)}
_RUSSIAN_ROLES = {
    "ObjectModule": "МодульОбъекта",
    "RecordSetModule": "МодульНабораЗаписей",
    "ValueManagerModule": "МодульМенеджераЗначения",
}


class Place(NamedTuple):
    root: str  # of the configuration or extension, ending in a slash unless it is empty
    kind: str
    name: str
    part: str  # the object's form or command, or ""
    role: str  # the file's stem

    @property
    def folder(self) -> str:
        return f"{self.root}{self.kind}/{self.name}"

    @property
    def is_form(self) -> bool:
        return self.role == "Module" and (bool(self.part) or self.kind == "CommonForms")

    @property
    def key(self) -> str:
        """The same in a configuration and in its extensions, whatever their layouts."""
        return module_key(self.kind, self.name, self.role, self.part)


def module_key(kind: str, name: str, role: str, part: str = "") -> str:
    # An object has one or the other, and code reaches both in the same ways.
    role = "ObjectModule" if role == "RecordSetModule" else role
    return f"{kind}/{name}/{part}/{role}".lower()


@lru_cache(maxsize=4096)
def place_of(path: str) -> Place | None:
    *folders, file = path.split("/")
    if file.endswith("Module.bsl"):
        for at in range(len(folders) - 2, -1, -1):
            if folders[at] in RUSSIAN_KINDS and folders[at - 1 : at] != ["Forms"]:
                kind, name, *inner = folders[at:]
                part = inner[1] if inner[1:] and inner[0] in ("Forms", "Commands") else ""
                root = "".join(f"{folder}/" for folder in folders[:at])
                if name != "Ext":
                    return Place(root, kind, name, part, file.removesuffix(".bsl"))
    return None


def module_name(path: str) -> str:
    """As code spells it: `Продажи`, `Справочники.Товары`, `Справочники.Товары.ФормаСписка`."""
    place = place_of(path)
    if place is None:
        return dotted_path(path.replace("/Ext/", "/"))
    if place.kind == "CommonModules":
        return place.name
    kind, role = place.kind, place.role if place.role in _RUSSIAN_ROLES else ""
    if not place.name.isascii():
        kind, role = RUSSIAN_KINDS[kind], _RUSSIAN_ROLES.get(role, "")
    return ".".join(filter(None, (kind, place.name, place.part or role)))
