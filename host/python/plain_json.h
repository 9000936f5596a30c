// The everyday part of JSON, to and from Python's objects. A small job takes some 10 microseconds, and Python's `json`
// would add a third to that. Anything unusual is still left to it.
#pragma once

#include <charconv>

#include "host/api/json.h"
#include "host/python/convert.h"

namespace fuelsh::python {

// Writes plain dicts, lists, strings and whole numbers. False for anything else.
inline bool append_plain_json(std::string& out, PyObject* value, int depth = 0) {
  constexpr int kDeepest = 8;
  const auto append_item = [&](PyObject* item, char after) {
    const bool plain = depth < kDeepest && append_plain_json(out, item, depth + 1);
    out += after;
    return plain;
  };
  const auto close_with = [&](char closer) {
    if (out.ends_with(',')) out.pop_back();
    out += closer;
    return true;
  };
  if (PyUnicode_CheckExact(value)) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(value, &size);
    if (text != nullptr) append_valid_json_string(out, {text, static_cast<size_t>(size)});
    else PyErr_Clear();
    return text != nullptr;
  }
  if (PyDict_CheckExact(value)) {
    out += '{';
    PyObject* key = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(value, &at, &key, &item) != 0;) {
      if (!PyUnicode_CheckExact(key) || !append_item(key, ':') || !append_item(item, ',')) return false;
    }
    return close_with('}');
  }
  if (PyList_CheckExact(value) || PyTuple_CheckExact(value)) {
    out += '[';
    for (Py_ssize_t at = 0; at < PySequence_Fast_GET_SIZE(value); ++at) {
      if (!append_item(PySequence_Fast_GET_ITEM(value, at), ',')) return false;
    }
    return close_with(']');
  }
  int overflow = 0;
  if (PyLong_CheckExact(value)) out += std::to_string(PyLong_AsLongLongAndOverflow(value, &overflow));
  else if (value == Py_None || PyBool_Check(value))
    out += value == Py_None ? "null" : value == Py_True ? "true" : "false";
  else return false;
  return overflow == 0;
}

// Reads all but numbers that are not small and whole. What it reads shares its keys.
class PlainJsonReader {
 public:
  // Null if the text is not plain.
  py::object read(std::string_view text) {
    try {
      JsonReader reader(text);
      return value(reader);
    } catch (const Error&) {
      PyErr_Clear();
      return {};
    }
  }

 private:
  static py::object owned(PyObject* made) {
    if (made == nullptr) throw Error("not plain");
    return py::reinterpret_steal<py::object>(made);
  }
  static py::object text(std::string_view bytes) {
    return owned(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), nullptr));
  }

  py::object key(std::string_view name) {
    const size_t hash = name.empty() ? 0 : name.size() * 5 + static_cast<unsigned char>(name[name.size() / 2]);
    auto& [known, object] = keys_[hash % keys_.size()];
    if (!object || known != name) {
      object = text(name);
      known = name;
    }
    return object;
  }

  static py::object whole_number(std::string_view digits) {
    long long number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return owned(error == std::errc() && end == digits.data() + digits.size() ? PyLong_FromLongLong(number) : nullptr);
  }

  py::object members(JsonReader& reader) {
    py::object dict = owned(PyDict_New());
    for (bool more = reader.open('{'); more; more = reader.has_next('}')) {
      const py::object name = key(reader.key(storage_));
      if (PyDict_SetItem(dict.ptr(), name.ptr(), value(reader).ptr()) != 0) throw py::error_already_set();
    }
    return dict;
  }

  py::object items(JsonReader& reader) {
    py::list list;
    reader.array([&] { list.append(value(reader)); });
    return list;
  }

  py::object value(JsonReader& reader) {
    switch (reader.peek()) {
      case '"': return text(reader.string(storage_));
      case '{': return members(reader);
      case '[': return items(reader);
      case 't':
      case 'f': return py::bool_(reader.boolean());
      case 'n': return reader.take_null() ? py::none() : owned(nullptr);
      default: return whole_number(reader.number());
    }
  }

  std::string storage_;
  std::array<std::pair<std::string, py::object>, 64> keys_;
};

}  // namespace fuelsh::python
