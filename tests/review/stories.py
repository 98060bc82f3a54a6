"""Original stories for the review tests."""

LIGHTHOUSE = """Chapter 1

Ivy Pell came down to the harbour of Saltby early. "Good morning, Owen," said Ivy.

"Good morning, Ivy," said Owen Finch. Owen was kind, and he carried her basket.

Mr. Crane watched them from the door. "You are late, Owen," said Mr. Crane.

"I am sorry, Mr. Crane," said Owen. Ivy laughed, and she took back her basket.

Nobody in Saltby knew that Owen had married Ivy in the spring, and they told nobody.

"Come along, Owen," said Ivy. Mr. Crane frowned, and he shut the door.

Chapter 2

"Where is the boat?" asked Ivy. Owen pointed, and he smiled at Ivy.

"Out there," said Jasper Quill. Jasper had robbed the widows of Saltby for years.

"Nobody owns it," said Mr. Crane. Later the cook brought Ivy some soup, and the cook went home.

"We shall see, Mr. Crane," said Jasper. Owen nodded, and he followed Ivy home.

Chapter 3

"Stand back, Mr. Crane," said Hugh Vane. Hugh Vane waved a pistol at Miss Pell and at Owen.

"I know you, Hugh," said Miss Pell. She pulled off the mask, and saw the face of Jasper.

"Never," said Hugh. Mr. Crane, whose name was Silas Crane, ran for help.

"Thank you, Mr. Crane," said Ivy. Owen rowed her home, and Ivy slept.
"""

TEAHOUSE = """第一章

王小兰一早来到茶馆。王小兰说：“李明远，你来得真早。”

李明远笑道：“我在等你。”李明远是王小兰的表哥，两人从小一起长大。

赵德贵站在门口。赵德贵说：“李明远，你又迟到了。”

李明远说：“对不起。”王小兰笑了，小兰拿起了篮子。

第二章

赵德贵骗走了王小兰的钱。王小兰说：“赵德贵，把钱还给我。”

赵德贵冷笑道：“休想。”李明远拉着王小兰回家去了。
"""
